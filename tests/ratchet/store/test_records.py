import secrets
import time

from ratchet.control.status import Event
from ratchet.record import Record
from ratchet.store import blobs, database, jobs, ledger, tables
from ratchet.store.reclaiming import reclaim
from ratchet.store.records import Shelf


class Note(Record):
    id: str
    text: str = ""
    screenshot: str | None = None
    transcript: str | None = None


notes = Shelf("note", Note)


def stored_long_ago(*contents):
    ids = blobs.put_all(contents)
    with database.writing() as connection:
        connection.execute(tables.blobs.update().values(stored_at=0))
    return ids


def test_the_first_write_wins_unless_a_record_is_replaced(store):
    notes.add("one", Note(id="b", text="中文\0"), Note(id="a"))
    notes.add("one", Note(id="b", text="late"))
    assert notes.get("one", "b").text == "中文\0"

    notes.replace("one", Note(id="b", text="new"))

    assert notes.all("one") == [Note(id="b", text="new"), Note(id="a")]
    assert notes.get_all("one", "ab") == [Note(id="a"), Note(id="b", text="new")]
    assert notes.find("another", "b") is None


def test_a_prefix_is_taken_literally(store):
    notes.add("two", *(Note(id=name) for name in ("图_/1", "图_/2", "图x/1", "a/1", "A/1")))

    assert [note.id for note in notes.all("two", "图_/", skip=1)] == ["图_/2"]
    assert notes.count("two", "a") == 1


def test_more_blobs_than_one_statement_can_name(store):
    contents = [b"\0\xff%d" % number for number in range(6000)]
    ids = blobs.put_all(contents + contents[:1])
    assert blobs.get_all(ids) == dict(zip(ids[:-1], contents, strict=True))


def test_a_late_save_does_not_overwrite_a_newer_status(new_job):
    status, event = new_job(), Event(id="1", at=0, kind="progress", text="Said once")
    jobs.save(status.but(version=2, round=2), [event])
    jobs.save(status.but(version=1, round=1), [event])

    assert jobs.unfinished("campaign", status.id).status.round == 2
    assert jobs.events.all(status.id) == [event]


def test_only_what_old_jobs_alone_need_is_reclaimed(new_job):
    old, paused = new_job(state="finished").id, new_job(state="paused").id
    cutoff = time.time()
    recent = new_job(state="finished").id
    picture, talk, *kept = stored_long_ago(b"picture", b"talk", b"answer", b"shared", b"recent")
    notes.add(old, Note(id="1", screenshot=picture, transcript=talk, text=kept[0]))
    notes.add(old, *(Note(id=blob, screenshot=blob) for blob in kept))
    notes.add(paused, Note(id="1", screenshot=kept[1]))
    notes.add(recent, Note(id="1", transcript=kept[2]))
    for job in (old, paused):
        Shelf(ledger.replies.kind, Note).add(job, Note(id="reply"))

    foreseen = reclaim(cutoff, dry_run=True)
    assert reclaim(cutoff) == foreseen

    assert (foreseen.jobs, foreseen.blobs, foreseen.replies) == (1, 2, 1)
    assert set(blobs.get_all([picture, talk, *kept])) == set(kept)
    assert (ledger.replies.count(old), ledger.replies.count(paused)) == (0, 1)
    assert (notes.count(old), reclaim(cutoff).bytes) == (4, 0)


def test_a_picture_that_a_job_stores_again_during_reclaiming_stays(new_job, monkeypatch):
    old, running = new_job(state="finished").id, new_job(state="running").id
    (picture,) = stored_long_ago(b"a blank page")
    notes.add(old, Note(id="1", screenshot=picture))
    writing = database.writing

    def after_the_job_has_written():
        monkeypatch.setattr(database, "writing", writing)
        notes.add(running, Note(id="1", screenshot=blobs.put(b"a blank page")))
        return database.writing()

    monkeypatch.setattr(database, "writing", after_the_job_has_written)
    assert (reclaim(time.time()).blobs, blobs.get(picture)) == (0, b"a blank page")


def test_a_picture_that_a_job_has_stored_and_not_yet_recorded_stays(new_job):
    old, _ = new_job(state="finished").id, new_job(state="running")
    (picture,) = stored_long_ago(b"an empty plot")
    notes.add(old, Note(id="1", screenshot=picture))

    blobs.put(b"an empty plot")

    assert (reclaim(time.time()).blobs, blobs.get(picture)) == (0, b"an empty plot")


def test_a_new_job_never_gets_the_id_of_an_earlier_one(new_job, monkeypatch):
    drawn = iter(["same", "same", "next"])
    monkeypatch.setattr(secrets, "token_hex", lambda _: next(drawn))
    assert new_job().id != new_job().id
