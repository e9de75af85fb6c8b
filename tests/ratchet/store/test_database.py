import importlib
import pkgutil

import pytest
import sqlalchemy as sa
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import ratchet.store
from ratchet.errors import BadInputError
from ratchet.machine import machine
from ratchet.store import blobs, database
from ratchet.store.tables import metadata


def test_the_migrations_make_the_tables_that_the_code_declares(store):
    for module in pkgutil.iter_modules(ratchet.store.__path__, "ratchet.store."):
        importlib.import_module(module.name)
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_store_from_an_older_version_opens_whole(tmp_path, monkeypatch):
    url, data = f"sqlite:///{tmp_path}/older.db", b"a screenshot"
    with sa.create_engine(url).begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(database.MIGRATIONS))
        command.upgrade(settings, "0002")
        connection.exec_driver_sql("INSERT INTO blobs VALUES (?, ?)", (blobs.id_of(data), data))
    monkeypatch.setattr(machine(), "database_url", url)

    assert blobs.get(blobs.id_of(data)) == data
    assert blobs.put(data) == blobs.id_of(data)


def test_a_store_from_a_newer_version_is_refused(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path}/newer.db"
    with sa.create_engine(url).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    monkeypatch.setattr(machine(), "database_url", url)
    with pytest.raises(BadInputError, match="Upgrade"):
        database.engine()


@pytest.mark.parametrize(
    "url", ["me:hunter2", "mysql://me:hunter2@/db", "postgres://me:hunter2@/db?host={}"]
)
def test_a_wrong_address_is_named_without_its_password(url, tmp_path, monkeypatch):
    monkeypatch.setattr(machine(), "database_url", url.format(tmp_path))
    with pytest.raises(BadInputError, match="RATCHET_DATABASE_URL") as raised:
        database.engine()
    assert "hunter2" not in str(raised.value)
