"""Where the lessons are, how to copy them out, and their links on Binder."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

# A wheel carries the lessons beside this file. In a checkout they are at its root.
_FOLDERS = Path(__file__).parent / "notebooks", Path(__file__).parents[2] / "notebooks"
_SSH = re.compile(r"[\w.-]+@([\w.-]+):(.+)")
_PROVIDERS = {"github.com": "gh", "gitlab.com": "gl"}


def lessons() -> list[Path]:
    """The lessons as they were installed, in order. The first is the tour.

    Returns
    -------
    list of Path
        The notebooks. Work in copies of them: see `copy_lessons`.

    Examples
    --------
    >>> from diagwidgets.course import lessons
    >>> lessons()[0].name
    '00-tour.ipynb'
    """
    for folder in _FOLDERS:
        if found := sorted(folder.glob("[0-9][0-9]-*.ipynb")):
            return found
    raise FileNotFoundError("The lessons are missing from this installation. Install it again.")


def copy_lessons(folder: str | os.PathLike[str]) -> list[Path]:
    """Copy each lesson that a folder lacks. None is overwritten.

    Parameters
    ----------
    folder : str or path-like
        It is made if it does not exist.

    Returns
    -------
    list of Path
        The new files.

    Examples
    --------
    >>> from diagwidgets.course import copy_lessons
    >>> len(copy_lessons("my-lessons")), len(copy_lessons("my-lessons"))
    (13, 0)
    """
    folder, copied = Path(folder).expanduser(), []
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Name a folder for the lessons.")
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons():
        content, copy = lesson.read_bytes(), folder / lesson.name
        try:
            file = copy.open("xb")
        except FileExistsError:
            continue
        try:
            with file:
                file.write(content)
        except BaseException:
            copy.unlink()  # half a notebook would pass for the student's work next time
            raise
        copied.append(copy)
    return copied


def binder_links(url: str, ref: str | None = None) -> dict[str, str]:
    """Links that launch the lessons on Binder, from a public copy of this repository.

    Parameters
    ----------
    url : str
        The repository's web or clone address.
    ref : str, optional
        A branch, tag or commit. Default: the one in the address, or else HEAD.

    Returns
    -------
    dict of str to str
        Each lesson's name, and its link.

    Examples
    --------
    >>> binder_links("https://github.com/OWNER/REPO")["00-tour"]
    'https://mybinder.org/v2/gh/OWNER/REPO/HEAD?urlpath=lab/tree/notebooks/00-tour.ipynb'
    """
    repository, named = _repository(url)
    launch = f"https://mybinder.org/v2/{repository}/{quote(ref or named or 'HEAD', safe='')}"
    return {path.stem: f"{launch}?urlpath=lab/tree/notebooks/{path.name}" for path in lessons()}


def _repository(url: str) -> tuple[str, str]:
    """Binder's name for a repository, and the branch that the address names, if any."""
    address = url.strip()
    if ssh := _SSH.fullmatch(address):
        address = f"{ssh[1]}/{ssh[2]}"
    parts = urlsplit(address if "://" in address else f"https://{address}")
    host = (parts.hostname or "").removeprefix("www.")
    provider, path, ref = _PROVIDERS.get(host), parts.path.strip("/"), ""
    if provider is not None:
        path, _, ref = path.partition("/-/tree/" if provider == "gl" else "/tree/")
        path = path.removesuffix(".git")
    names = path.split("/")
    enough = {"gh": len(names) == 2, "gl": len(names) >= 2, None: "." in host.strip(".")}[provider]
    if parts.scheme not in ("http", "https") or not enough or not all(names):
        raise ValueError(
            f"Expected a repository's address, as in https://github.com/OWNER/REPO; got {url!r}."
        )
    if provider is None:  # a name and password in the address must not end up in a public link
        path = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{path}"
    return f"{provider or 'git'}/{quote(path, safe='/' if provider == 'gh' else '')}", unquote(ref)
