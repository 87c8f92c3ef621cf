"""Diagnostics as exceptions, reworded from the command's flags to Python's arguments."""

import re
from collections.abc import Mapping


class InputError(ValueError):
    """A fault in the program, the options or the values. Its text is the diagnostic."""


class ProgramWarning(UserWarning):
    """Something that is allowed, but is probably not what was meant."""


# By lamina_error_kind.
_EXCEPTIONS: dict[int, type[Exception]] = {1: InputError, 2: MemoryError}

_FLAGS = [
    (r"--out-(steps|region|bits) ([\w.]+)=[\w:-]*?(?=: |\s|$)", r"out_\1['\2']"),
    (r"--out-(steps|region|bits)\b", r"`out_\1`"),
    (r"--in ([\w.]+)=\w+", r"inputs={'\1': ...}"),
    (r"--out ([\w.]+)=\w+", r"outputs=['\1']"),
    (r"--(?:set|opt) ([\w-]+=)", r"\1"),
    (r"--resample ([\w.]+)=(\S+)", r"resample={'\1': \2}"),
    (r"--format (?:[\w.]+=)?([\w:-]*\w)", r"lamina.File(path, format='\1')"),
    (r"--segy-(bytes|depths|units) ([\w=,-]*\w)", r"lamina.File(path, segy_\1='\2')"),
    (r"--segy-bytes\b", "`segy_bytes` of lamina.File"),
    (r"--set\b", "a keyword of run"),
    (r"--in\b", "`inputs`"),
    (r"--out\b", "`outputs`"),
    (r"--(target|dtype) (cpu|cuda|reference|float\d+)", r"\1='\2'"),
    (r"--steps (\w+):(\w+)", r"steps=range(\1, \2)"),
    (r"--steps (\d+)", r"steps=\1"),
    (r"--emulate\b", "emulate=True"),
    (r"--keep-pad\b", "keep_pad=True"),
    (r"--memory (\d+M)", r"memory='\1'"),
    (r"--tape-bits\b", "`tape_bits`"),
    (r"--(every|memory|scratch|wrt)\b", r"`\1`"),
    (r"--survey-(sources|receivers)\b", r"`survey_\1`"),
    (r"--(aperture|resume|select|shots|sum|survey)\b", r"`\1`"),
    (r"--cire-mode\b", "`cire_mode`"),
    (r"--(arch|devices|dt|dtype|origin|resample|shape|spacing|steps|target|threads)\b", r"`\1`"),
]
_CARET = re.compile(r"\s*\^~*")


def reword(diagnostic: str, keywords: Mapping[str, str]) -> str:
    """`keywords` has the caller's spelling of names such as `src.coordinates`."""
    lines = diagnostic.split("\n")
    for i, following in enumerate([*lines[1:], ""]):
        if _CARET.fullmatch(following):
            continue  # It quotes the program.
        for name, keyword in keywords.items():
            lines[i] = lines[i].replace(f"'{name}'", f"'{keyword}'")
        for flag, argument in _FLAGS:
            lines[i] = re.sub(flag, argument, lines[i])
    return "\n".join(lines)


def exception(kind: int, diagnostic: str, keywords: Mapping[str, str]) -> Exception:
    message = reword(diagnostic, keywords).removeprefix("error: ")
    return _EXCEPTIONS.get(kind, RuntimeError)(message)
