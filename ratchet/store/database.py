"""The connection to the store: SQLite in the home folder, or PostgreSQL by URL."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import sqlite

from ratchet.errors import BadInputError
from ratchet.machine import machine

T = TypeVar("T")

MIGRATIONS = Path(__file__).parent / "migrations"

_opening = threading.Lock()
# SQLite's own busy handler sleeps in steps; a lock hands the turn to the next thread at once.
_sqlite_writer = threading.RLock()


def engine() -> sa.Engine:
    with _opening:
        return _open(machine().database_url, machine().home)


def reading() -> sa.Connection:
    return engine().connect()


@contextmanager
def writing() -> Iterator[sa.Connection]:
    """A transaction. On SQLite it holds the write lock from the start."""
    with _locked(engine()) as connection:
        yield connection


def insert(table: sa.Table) -> sqlite.Insert:
    """An INSERT with the `on_conflict_*` methods, which both databases spell alike."""
    if engine().name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]


def in_parts(items: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Both databases limit the parameters of one statement."""
    return (items[start : start + size] for start in range(0, len(items), size))


def shrink() -> None:
    """Give freed space back to the disk. PostgreSQL reuses it unasked."""
    if engine().name == "sqlite":
        with _sqlite_writer, reading() as connection:
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _locked(store: sa.Engine) -> Iterator[sa.Connection]:
    turn: AbstractContextManager[Any] = _sqlite_writer if store.name == "sqlite" else nullcontext()
    with turn, store.begin() as connection:
        if store.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


@cache
def _open(url: str | None, home: Path) -> sa.Engine:
    try:
        machine().folder()
        address = sa.make_url(url) if url else sa.URL.create("sqlite", database=f"{home}/store.db")
        if address.get_backend_name() == "sqlite":
            # With no limit to the pool, no thread ever has to open the file again.
            store = sa.create_engine(address, connect_args={"timeout": 60}, pool_size=0)
            sa.event.listen(store, "connect", _make_durable)
        elif address.get_backend_name() not in ("postgresql", "postgres"):
            raise BadInputError("RATCHET_DATABASE_URL must start with postgresql:// or sqlite://.")
        else:
            address = address.set(drivername="postgresql+psycopg")
            store = sa.create_engine(address, pool_pre_ping=True, pool_size=10, pool_timeout=120)
        with FileLock(home / "store.lock"):
            _migrate(store)
    except (sa.exc.SQLAlchemyError, OSError) as error:
        where = "RATCHET_DATABASE_URL" if url else f"{home} (RATCHET_HOME)"
        cause = getattr(error, "orig", None) or error
        raise BadInputError(f"Cannot open the store at {where}: {cause}") from error
    return store


def _make_durable(connection: Any, _: object) -> None:
    # FULL, because Temporal must never know of a step that a power cut has taken from the store.
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")


def _migrate(store: sa.Engine) -> None:
    known = sorted(file.name.split("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with store.connect() as connection:
        current = None
        if sa.inspect(connection).has_table("alembic_version"):
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if current == known[-1]:
        return  # importing Alembic would slow every command
    if current is not None and current not in known:
        raise BadInputError("A newer Skill Ratchet wrote this store. Upgrade to open it.")
    from alembic import command, config

    with _locked(store) as connection:
        if store.name == "postgresql":  # workers on other machines may be starting too
            connection.execute(sa.text("SELECT pg_advisory_xact_lock(7226243)"))
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
