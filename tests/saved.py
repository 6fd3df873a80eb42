"""A table in each container that readers take, written by the libraries that people use."""

import csv
import gzip
import io
import json

import pandas as pd


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def _workbook_with_notes(rows, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Made on Monday"]}).to_excel(book, sheet_name="Notes")
        frame(rows).to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)


# The name ends with the file's ending.
CONTAINERS = {
    "lines.jsonl": lambda rows, path: frame(rows).to_json(path, orient="records", lines=True),
    "lines.json": lambda rows, path: frame(rows).to_json(path, orient="records", lines=True, force_ascii=False),
    "windows.jsonl": lambda rows, path: path.write_bytes(
        (json_lines(_records(rows)) + "\n").replace("\n", "\r\n").encode("utf-16")
    ),
    "records.json": lambda rows, path: frame(rows).to_json(path, orient="records", indent=2),
    "columns.json": lambda rows, path: frame(rows).to_json(path),
    "lists.json": lambda rows, path: path.write_text(json.dumps(frame(rows).to_dict("list"))),
    "wrapped.json": lambda rows, path: path.write_text(json.dumps({"version": 1, "data": _records(rows)})),
    "pandas.parquet": lambda rows, path: frame(rows).to_parquet(path),
    "pandas.xlsx": lambda rows, path: frame(rows).to_excel(path, engine="openpyxl"),
    "notes.xlsx": _workbook_with_notes,
    "packed.csv.gz": lambda rows, path: path.write_bytes(gzip.compress(as_text(rows).encode())),
    "packed.jsonl.gz": lambda rows, path: frame(rows).to_json(path, orient="records", lines=True),
    "unicode.txt": lambda rows, path: path.write_bytes(
        as_text(rows, delimiter="\t", lineterminator="\r\n").encode("utf-16")
    ),
    "big-endian.csv": lambda rows, path: path.write_bytes(("\ufeff" + as_text(rows)).encode("utf-16-be")),
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
