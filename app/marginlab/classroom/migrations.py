"""Creating the schema, or upgrading it from an earlier release's."""

from collections.abc import Callable

from sqlalchemy import Connection, insert, inspect, select, update

from marginlab.classroom.errors import DatabaseSetupError
from marginlab.classroom.tables import metadata, schema_version

# MIGRATIONS[0] upgrades version 1 to version 2, and so on. Each version has a dump in tests/fixtures.
MIGRATIONS: list[Callable[[Connection], None]] = []


def upgrade_schema(connection: Connection) -> None:
    """`connection` must hold the database's lock, since every server process runs this as it starts."""
    latest_version = len(MIGRATIONS) + 1
    if not inspect(connection).has_table(schema_version.name):
        # Without the check, another application's table of the same name is an error instead of being adopted.
        metadata.create_all(connection, checkfirst=False)
        connection.execute(insert(schema_version).values(version=latest_version))
        return
    version = connection.execute(select(schema_version.c.version)).scalar_one()
    if version > latest_version:
        raise DatabaseSetupError(
            f"its schema has version {version}, and this release supports up to {latest_version}; upgrade MarginLab"
        )
    for migrate in MIGRATIONS[version - 1 :]:
        migrate(connection)
    connection.execute(update(schema_version).values(version=latest_version))
