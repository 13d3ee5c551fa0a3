import pandas as pd
from made_up import book_of, findings_of, summary_of

from dmsc_core.intake import read_reviews


def test_the_summary_sheet_names_an_aspect_as_the_page_does():
    table = pd.DataFrame({"review": "A fine flight.", "overall": [5, 1], "SeatComfort": [4, 2]})
    sheet = book_of(summary_of(read_reviews(table), findings_of([3, 3], names=["seat"])))["Summary"]
    assert sheet[["aspect", "aspect_title"]].to_numpy().tolist() == [["seat", "Seat comfort"]]
