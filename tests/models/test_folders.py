from ratchet.models.folders import Folders
from tests.support.projects import write


def test_files_are_listed_in_order_without_secrets_or_links_that_leave(tmp_path):
    root = tmp_path / "manual"
    names = ("b.md", "a/z.md", "a.md", "a/.ENV", ".git/config", "tls/server.pem", "../outside.md")
    root.mkdir()
    write(root, dict.fromkeys(names, "text"))
    links = {"same.md": "b.md", "out.md": "../outside.md", "up": "..", "env": "a/.ENV"}
    for name, target in (links | {"loop": "loop"}).items():
        (root / name).symlink_to(target)

    listed = [name.removeprefix("m/") for name, _ in Folders({"m": root}).files()]

    assert listed == ["a/z.md", "a.md", "b.md", "same.md"]
