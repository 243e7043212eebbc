"""Writes a table in each of the ways that people save one."""

import csv
import io
import json

from openpyxl import Workbook

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-32")


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_json(path, content):
    return write(path, json.dumps(content))


def delimited(rows, delimiter=",", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def write_workbook(path, **sheets):
    workbook(**sheets).save(path)
    return path
