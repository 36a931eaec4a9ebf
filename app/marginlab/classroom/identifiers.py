"""Room codes, tokens, and the keys by which addresses are limited."""

import hashlib
import ipaddress
import secrets

from marginlab.core.room_limits import CODE_ALPHABET, CODE_LENGTH


def generate_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


def parse_code(text: str) -> str | None:
    """Return `text` in upper case without separators, or None if no room can have it as its code."""
    code = text.replace("-", "").replace(" ", "").upper()
    return code if len(code) == CODE_LENGTH and set(code) <= set(CODE_ALPHABET) else None


def generate_token() -> str:
    return secrets.token_urlsafe(32)


def derive_token(code: str, key: str) -> str:
    """Return the same token for each retry of a join, although only its hash is stored."""
    return hashlib.sha256(f"{code}:{key}".encode()).hexdigest()


def hash_token(token: str) -> str:
    # A token is random, so it needs neither a salt nor a slow hash.
    return hashlib.sha256(token.encode()).hexdigest()


def hash_address(host: str) -> int:
    """Return a 16-bit key, which is too short to recover `host` from. An IPv6 /64 counts as one address."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        content = host.encode()
    else:
        content = (getattr(address, "ipv4_mapped", None) or address).packed[:8]
    return int.from_bytes(hashlib.sha256(content).digest()[:2])
