import csv
import zipfile
from datetime import datetime
from pathlib import Path

from xlsxwriter import Workbook

from pictomark.formats.file_options import FileOptions
from tests.support import CAT, read_whole

EXPORTS = Path(__file__).parent / "exports"
DOWNLOADS = Path(__file__).parent / "downloads"


def read(path, *picture, pictures=None, column=(), sheet=None, encoding=None):
    """Read a file as the command line would. By default, its one picture is the cat."""
    picture = list(map(str, picture or ([] if pictures else [CAT])))
    return read_whole(path, FileOptions.parse(pictures, picture, column, sheet, encoding=encoding))


def texts(exam):
    return [entry.response.text for entry in exam.entries]


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def write_xlsx(path, **sheets):
    with Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        dates = book.add_format({"num_format": "m/d/yy h:mm:ss"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for place, cell in enumerate(row):
                    sheet.write(number, place, cell, dates if isinstance(cell, datetime) else None)
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path
