"""The fixed limits of a live room. Those that a deployment may change are settings."""

# No vowel, so that a code spells no word, and no character that looks like another on a projector.
CODE_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"
CODE_LENGTH = 8
MAX_NAME_LENGTH = 40
DEFAULT_QUOTA = 3
MAX_QUOTA = 20
MAX_CONTRIBUTED_POINTS = 4000
MAX_QUESTION_POINTS = 1000
MAX_HOST_BODY_BYTES = 2 * 2**20
MAX_PARTICIPANT_BODY_BYTES = 16 * 2**10
