"""Makes the workbooks in this folder. It needs openpyxl, XlsxWriter and LibreOffice."""
import datetime as dt
import os
import subprocess

import openpyxl
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import MAC_EPOCH

book = openpyxl.Workbook()
book.remove(book.active)


def sheet(name, rows, merges=(), formats={}):
    made = book.create_sheet(name)
    for row in rows:
        made.append(row)
    for cells in merges:
        made.merge_cells(cells)
    for cell, pattern in formats.items():
        made[cell].number_format = pattern
    return made


N = None
sheet(
    "Report",
    [[], [N, "Sales, 2026"], [], [N, "item", "amount"], [N, "tea", 0.1], [], [N, "milk", 0.2], [N, "Total", "=SUM(C5:C7)"]],
    merges=["B2:C2"],
)
kinds = {
    "date": dt.date(2024, 2, 29),
    "early": dt.date(1904, 3, 2),
    "moment": dt.datetime(2024, 3, 31, 2, 30, 15),
    "time": dt.time(9, 5),
    "duration": dt.timedelta(hours=36, minutes=15),
    "zip": 1234,
    "code": "007",
    "long": "12345678901234567890",
    "share": 0.25,
    "yes": True,
    "rich": CellRichText("a ", TextBlock(InlineFont(b=True), "b"), " & <c>\nd"),
    "equals": "=1+1",
}
sheet("Kinds", [list(kinds), list(kinds.values())], formats={"F2": "00000", "I2": "0%"})["L2"].data_type = "s"
sheet("Formulas", [["sum", "text", "error", "nothing"], ["=0.1+0.2", '="a"&"b"', "=1/0", '=""']])
sheet("Merged", [["region", "city", "fee"], ["East", "Leeds", 5], [N, "York"], ["West", "Bath", 7]], merges=["A2:A3", "C2:C3"])
sheet("Two headers", [["name", "2026"], [N, "Q1", "Q2"], ["Ann", 1, 2]], merges=["A1:A2", "B1:C1"])
sheet("Cards", [["card"], [4111111111111110]]).row_dimensions[2].hidden = True
book.save("openpyxl.xlsx")
subprocess.run(["soffice", "--headless", "--convert-to", "xlsx", "--outdir", "saved", "openpyxl.xlsx"], check=True)
os.replace("saved/openpyxl.xlsx", "libreoffice.xlsx")
os.rmdir("saved")

book = openpyxl.Workbook()
book.remove(book.active)
book.epoch = MAC_EPOCH
sheet("Empty", [])
sheet("Days", [["day", "at"], [dt.date(2024, 2, 29), dt.time(9, 5)]])
sheet("Lookup", [["a"], [1]]).sheet_state = "hidden"
book.save("one-shown.xlsx")

with xlsxwriter.Workbook("xlsxwriter.xlsx") as book:
    made = book.add_worksheet("Prices")
    for number, row in enumerate([["name", "n"], ["bell\a _x0041_", 2], ["twice", "=B2*2"]]):
        made.write_row(number, 0, row)
