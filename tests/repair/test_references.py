import io
import zipfile

from ratchet.campaign.references import archive, named
from ratchet.store import blobs
from tests.support.projects import write


def test_cases_secrets_and_stray_links_are_left_out_of_a_reference_folder(tmp_path):
    folder = tmp_path / "manual"
    write(tmp_path, {"outside.md": "No", "manual/cases.json": "[]", "manual/.env": "A=1"})
    write(folder, {"guide.md": "Yes"})
    (folder / "away.md").symlink_to(tmp_path / "outside.md")
    (folder / "loop").symlink_to("loop")

    packed = blobs.get(archive(folder, leave_out=[folder / "cases.json"]))

    assert zipfile.ZipFile(io.BytesIO(packed)).namelist() == ["guide.md"]


def test_two_folders_of_one_name_are_both_kept():
    assert list(named(["docs", "../docs", "./docs/"])) == ["docs", "docs-2"]
