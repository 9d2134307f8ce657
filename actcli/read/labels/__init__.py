"""Names for the entries of a vector: typed, in a list or a CSV column, or a tokenizer's vocabulary."""

import ast
import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from actcli.errors import InputError, format_count, locate_errors, quote
from actcli.read.chunks import decode, line_chunks
from actcli.read.columns import is_identifier
from actcli.read.labels.csv_column import column_of_text
from actcli.read.labels.vocabulary import Vocabulary, looks_like_tokens
from actcli.read.source import split_key

_IN_A_FOLDER = ("tokenizer.json", "vocab.json", "vocab.txt")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_EXPECTED = "expected a list of labels, a dict of them, a vocab.json or a tokenizer.json."


def read_labels(argument: str, width: int, encoding: str | None) -> Sequence[str]:
    """A label for each of `width` entries. Only a vocabulary may be shorter, since models pad theirs."""
    name, column = split_key(argument)
    labels: Sequence[str]
    if not (os.path.lexists(name) or re.fullmatch(r"[^,]*\.(json|txt|csv|tsv|model)(:[^,]*)?", argument)):
        labels = _parse_typed(argument)
    elif Path(name).is_dir():
        labels = _in_folder(Path(name), width, encoding)
    else:
        labels = _in_file(Path(name), column, encoding)
    if isinstance(labels, Vocabulary) and labels.can_fill(width):
        return labels.pad_to(width)
    if len(labels) != width:
        raise InputError(f"--labels gives {format_count(len(labels), 'label')}, for a vector of {width:,}.")
    return labels


def has_columns(path: Path) -> bool:
    """Whether this is a file in which `read_column` can look for one."""
    return path.suffix.lower() in (".csv", ".tsv", *_JSON_SUFFIXES) and path.is_file()


def read_column(path: Path, column: str | None, encoding: str | None) -> Sequence[str]:
    """Texts in the order of their file: a CSV column, a JSON field, a list, or lines."""
    if column is None:
        return _in_file(path, None, encoding)
    with locate_errors(str(path)):
        if path.suffix.lower() not in _JSON_SUFFIXES:
            return column_of_text(read_whole_text(path, encoding), column)
        from actcli.read.labels.json_column import column_of_objects

        with path.open("rb") as file:
            return column_of_objects(line_chunks(iter(lambda: file.read(1 << 18), b""), encoding), column)


def for_entries(labels: Sequence[str], names: Sequence[str] | None) -> Sequence[str]:
    """The labels in the order of entries that may have names already."""
    if not names or isinstance(labels, Vocabulary) or list(names) == list(labels):
        return labels
    if set(names) == set(labels):
        raise InputError(
            "the entries have these labels already, in another order.",
            "Give that order with --columns instead.",
        )
    if set(names) == set(map(str, range(len(labels)))):
        return [labels[int(name)] for name in names]
    return labels


def read_whole_text(path: Path, encoding: str | None) -> str:
    try:
        return "".join(decode(iter([path.read_bytes()]), encoding))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None


def _parse_typed(argument: str) -> Sequence[str]:
    if (document := _literal(argument)) is not None:
        return _from_document(document, is_vocabulary=False)
    text = argument if "," in argument else re.sub("[，、]", ",", argument)
    return next(csv.reader([re.sub(r"\r?\n", ",", text.strip("\r\n"))], skipinitialspace=True), [])


def _in_folder(folder: Path, width: int, encoding: str | None) -> Sequence[str]:
    """A classifier's folder has both classes and a tokenizer; the width shows which the logits are for."""
    if (config := folder / "config.json").is_file():
        with locate_errors(str(config)):
            settings = _literal(read_whole_text(config, encoding))
        if isinstance(settings, dict) and len(settings.get("id2label") or ()) == width:
            return _in_file(config, None, encoding)
    for name in _IN_A_FOLDER:
        if (folder / name).is_file():
            return _in_file(folder / name, None, encoding)
    raise InputError(f"the folder {quote(str(folder))} holds none of {', '.join(_IN_A_FOLDER)}.")


def _in_file(path: Path, column: str | None, encoding: str | None) -> Sequence[str]:
    with locate_errors(str(path)):
        text = read_whole_text(path, encoding)
        if column is not None:
            return column_of_text(text, column, in_index_order=True)
        is_vocabulary = "vocab" in path.stem.lower()
        if (document := _literal(text)) is not None:
            return _from_document(document, is_vocabulary)
        if path.suffix.lower() == ".json":
            raise InputError("this is not a valid JSON list or object in UTF-8.")
        if "\0" in text or path.suffix == ".model":
            raise InputError("this is not text.", "Give the tokenizer.json or its folder.")
        lines = text.rstrip("\n").split("\n")
        heading = re.split(r"[,;\t]", lines[0])[-1].strip('"')
        if path.suffix.lower() in (".csv", ".tsv") and (is_identifier(heading) or heading.lower() == "name"):
            raise InputError("its first line looks like a header.", f"Name a column, as in {path}:{heading}.")
        if path.suffix.lower() == ".csv" and any(
            line.startswith('"') and line.endswith('"') for line in lines
        ):
            return column_of_text(text, "1")
        return Vocabulary(dict(enumerate(lines))) if is_vocabulary else lines


def _literal(text: str) -> Any:
    """A JSON or Python list or dict; None for any other text."""
    if not re.match(r"""\s*(?:\[\s*['"\d\[{]|\{)""", text):
        return None
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        try:
            return ast.literal_eval(text.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None


def _from_document(document: Any, is_vocabulary: bool) -> Sequence[str]:
    try:
        if isinstance(document, list):
            if {list, dict} & set(map(type, document)):
                raise InputError(_EXPECTED)
            labels = list(map(str, document))
            return Vocabulary(dict(enumerate(labels))) if is_vocabulary else labels
        if isinstance(document.get("model"), dict):
            return Vocabulary.of_tokenizer(document)
        document = (
            document.get("id2label", document) if isinstance(document.get("id2label"), dict) else document
        )
        if set(map(type, document.values())) == {int}:
            by_id = dict(zip(document.values(), document, strict=True))
            is_vocabulary = is_vocabulary or looks_like_tokens(document)
            return Vocabulary(by_id) if is_vocabulary else _in_order(by_id)
        # imagenet_class_index.json has [synset, name] for each class.
        return _in_order(
            {int(at): each if isinstance(each, str) else each[-1] for at, each in document.items()}
        )
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, IndexError):
        raise InputError(_EXPECTED) from None


def _in_order(by_position: dict[int, Any]) -> list[str]:
    for position in range(len(by_position)):
        if position not in by_position:
            raise InputError(f"there is no label for position {position}.", "Positions count from 0.")
    return [str(by_position[position]) for position in range(len(by_position))]
