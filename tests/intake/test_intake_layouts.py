"""Made-up files in the layouts that review and survey tools export."""
# ruff: noqa: E501

import csv
import io
import json
import random

import numpy as np
import pandas as pd
import pytest

from dmsc_core.intake import guess_roles, read_reviews, read_table, spelled_out, to_reviews

ROWS = 60
_random = random.Random(0)


def pick(*choices):
    return [_random.choice(choices) for _ in range(ROWS)]


def each(make):
    return [make(n) for n in range(ROWS)]


STARS = pick(1, 2, 3, 4, 5, 5)
PLACE = each(lambda n: n // 20)


def by_stars(*five):
    return [five[stars - 1] for stars in STARS]


def by_place(*three):
    return [three[place] for place in PLACE]


def near(top=5):
    return [min(max(s * top // 5 + _random.choice((-1, 0, 0, 1)), 1), top) for s in STARS]


def said(form, words):
    things = pick("room", "app", "delivery", "breakfast", "parcel", "battery", "desk")
    return each(lambda n: form.format(things[n], words[n], n))


FEELING = by_stars("awful", "poor", "so-so", "good", "excellent")
TEXT = said("The {} was {} on day {} and that is all there is to say.", FEELING)
TITLE = each(lambda n: f"{FEELING[n].capitalize()} visit no. {n}")
PROS = said("We found the {} really {} at {} past six", pick("nice", "clean", "handy"))
CONS = said("Sadly their {} felt {} for {} minutes", pick("slow", "noisy", "tight"))
REPLY = each(
    lambda n: (
        f"Hello guest {n}, thank you for your review of the visit. We read every one of them "
        "with care, and we hope to see you again before the summer is over."
    )
)
ABOUT = by_place(*(f"A fine thing in size {n} that lasts. " * 6 for n in range(3)))
NAMES = each(lambda n: f"{('Ann', 'Bo', 'Cy')[n % 3]} {('Lee', 'Yu', 'Roy', 'Fox', 'Ito')[n % 5]}")
PLACES = by_place("Harbour Inn", "Royal Oak Hotel", "The Mill")
MEAN, CLASS, COUNT = by_place(4.3, 4.5, 3.9), by_place(3, 4, 5), by_place(812, 44, 1290)
IDS, URLS = each(lambda n: f"a{n * 7919:x}"), each(lambda n: f"https://example.org/{n}")
DATES = each(lambda n: f"2024-{n % 12 + 1:02}-{n % 27 + 2:02}T10:00:00Z")
MILLIS = each(lambda n: 1709632800000 + n * 10**8)
VOTES, FLAG = pick(0, 0, 0, 0, 1, 1, 2, 4), pick("true", "false")
FEW, COUNTRY = pick(1, 1, 1, 1, 2, 2, 3, 6), pick("GB", "FR", "DE")
TEN = [min(max(2 * s - _random.choice((0, 1, 2)), 0), 10) for s in STARS]
SATISFIED = by_stars(
    "Very dissatisfied",
    "Somewhat dissatisfied",
    "Neither satisfied nor dissatisfied",
    "Somewhat satisfied",
    "Very satisfied",
)
YES = by_stars("No", "No", "No", "Yes", "Yes")
NPS = "How likely are you to recommend us to a friend or colleague?"

# A name's first character is the column's role: T is text, O overall, A aspect, D date, - none.
LAYOUTS = {
    "trustpilot": {
        "-Review Id": IDS, "DReview Created (UTC)": DATES, "-Review Username": NAMES,
        "TReview Title": TITLE, "TReview Content": TEXT, "OReview Stars": STARS,
        "-Source Of Review": pick("Organic", "BasicLink"), "-Company Response": REPLY,
        "-Company Reply Date (UTC)": DATES, "-Domain URL": "example.org",
    },
    "trustpilot scraped": {
        "-company": PLACES, "-trust_score": MEAN, "-company_stars": CLASS, "-consumer": NAMES,
        "-consumer_reviews": FEW, "Theading": TITLE, "Tbody": TEXT, "-answer": REPLY,
        "Orating": [f"Rated {s} out of 5 stars" for s in STARS], "-experienced": DATES,
        "-image": [f"https://example.org/stars-{s}.svg" for s in STARS], "Dpublished": DATES,
    },
    "play console": {
        "-Package Name": "org.example", "-App Version Code": by_place(7, 8, 9),
        "-Reviewer Language": "en", "-Device": pick("a26x", "pixel8"),
        "DReview Submit Date and Time": DATES, "-Review Submit Millis Since Epoch": MILLIS,
        "-Review Last Update Date and Time": DATES, "OStar Rating": STARS, "-Review Title": "",
        "TReview Text": TEXT, "-Developer Reply Text": REPLY, "-Review Link": URLS,
    },
    "amazon": {
        "-marketplace": "US", "-product_title": by_place(*(f"Acme {n} Cable, 2 m, for all phones and most tablets" for n in "XYZ")),
        "Ostar_rating": STARS, "-helpful_votes": VOTES, "-total_votes": VOTES, "-vine": pick("Y", "N"),
        "Treview_headline": TITLE, "Treview_body": TEXT, "Dreview_date": DATES,
    },
    "amazon fine food": {
        "-Id": each(lambda n: n + 1), "-ProfileName": NAMES, "-HelpfulnessNumerator": VOTES,
        "-HelpfulnessDenominator": FEW, "OScore": STARS, "DTime": [m // 1000 for m in MILLIS],
        "TSummary": TITLE, "TText": TEXT,
    },
    "shop with its catalogue": {
        "-title": PLACES, "-description": ABOUT, "-price": by_place(5, 8, 10), "-rating": MEAN,
        "Oreviews.rating": STARS, "Treviews.title": TITLE, "Treviews.text": TEXT,
        "-reviews.numHelpful": VOTES, "-reviews.doRecommend": YES,
    },
    "yotpo": {
        "-Review Type": pick("product_review", "site_review"), "DReview Creation Date": DATES,
        "OReview Score": STARS, "TReview Title": TITLE, "TReview Content": TEXT,
        "-Sentiment Score": [round((s - 3) / 2.1, 2) for s in STARS], "-Thumbs Up": VOTES,
        "-Product Title": PLACES, "-Product Description": ABOUT, "-Comment Content": REPLY,
        "-Comment Date": DATES,
    },
    "judge.me": {
        "Ttitle": TITLE, "Tbody": TEXT, "Orating": STARS, "Dreview_date": DATES,
        "-curated": pick("ok", "spam"), "-product_handle": by_place("a-b", "c-d", "e-f"),
        "-reply": REPLY, "-reply_date": DATES, "-location": pick("Leeds, England", "Cork, Ireland"),
    },
    "outscraper": {
        "-name": PLACES, "-rating": MEAN, "-reviews": COUNT, "-author_title": NAMES,
        "-author_reviews_count": FEW, "Treview_text": TEXT, "-owner_answer": REPLY,
        "-owner_answer_timestamp": MILLIS, "Oreview_rating": STARS, "Dreview_timestamp": MILLIS,
        "-review_likes": VOTES, "-reviews_per_score_1": by_place(3, 5, 9),
    },
    "booking": {
        "-Hotel_Address": by_place(*(f"{n} High Street in the old town of Leeds" for n in range(3))),
        "DReview_Date": DATES, "-Average_Score": MEAN, "-Hotel_Name": PLACES, "-stars": CLASS,
        "-staff": by_place(8.7, 9.1, 7.9), "TreviewTitle": by_stars("Bad", "Poor", "Fair", "Good", "Superb"),
        "TlikedText": PROS, "TdislikedText": CONS, "OReviewer_Score": near(10),
        "-numberOfNights": FEW, "-Tags": "[' Leisure trip ', ' Couple ']", "-propertyResponse": REPLY,
    },
    "steam": {
        "-recommendationid": each(lambda n: 10**8 + n), "Treview": TEXT, "Dtimestamp_created": MILLIS,
        "Ovoted_up": by_stars(False, False, False, True, True), "-votes_up": VOTES,
        "-weighted_vote_score": pick(0, 0.52, 0.47), "-steam_purchase": FLAG,
    },
    "capterra": {
        "-Reviewer Title": pick("Head of Sales", "Analyst", "Owner"), "OOverall Rating": STARS,
        "AEase of Use": near(), "ACustomer Service": near(), "-Likelihood to Recommend": TEN,
        "TTitle": TITLE, "TOverall": TEXT, "TPros": PROS, "TCons": CONS, "-Vendor": REPLY,
    },
    "typeform": {
        "-#": IDS, "OHow would you rate your experience?": STARS, "TWhat went well?": PROS,
        "-How many people were in your party?": FEW, "TAnything we should change?": CONS,
        "-Would you like a call?": YES, "DStart Date (UTC)": DATES, "-Network ID": IDS,
    },
    "google forms": {
        "DTimestamp": DATES, "-Which branch did you visit?": PLACES,
        "APlease rate [Food]": by_stars("Poor", "Fair", "Good", "Very good", "Excellent"),
        "AThe staff were friendly": by_stars("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"),
        "OOverall, how satisfied were you?": SATISFIED, f"-{NPS}": TEN, "TTell us more": TEXT,
        "-Why did you come to us today?": pick("I was passing by and felt hungry", "A friend told me of you"),
    },
    "microsoft forms": {
        "-ID": each(lambda n: n + 1), "DStart time": DATES, "-Completion time": DATES,
        "-Email": "anonymous", "-Name": "", "ASpeaker": near(), "AVenue": near(),
        "TPlease explain your rating": TEXT, "TSuggestions": CONS,
    },
    "zendesk": {
        "-Ticket ID": each(lambda n: 900 + n), "-Assignee": NAMES, "DSolved at": DATES,
        "-Replies": FEW, "-Reopens": VOTES, "-Priority": pick("Low", "Normal", "High"),
        "OSatisfaction Score": by_stars("Bad", "Bad", "Offered", "Good", "Good"),
        "TSatisfaction Comment": TEXT,
    },
    "delighted": {
        "-Response ID": IDS, "-Name": NAMES, "OScore": TEN, "TComment": TEXT,
        "DResponse Timestamp": DATES, "-Permalink": URLS, "-Notes": CONS,
    },
    "names that say nothing": {"-a": NAMES, "-b": REPLY, "Tc": TEXT, "Od": STARS, "-e": FEW, "Df": DATES},
    "a cleaned copy": {
        "Treview": TEXT, "-review_clean": [text.lower()[4:-1] for text in TEXT], "Orating": STARS,
        "-rating_text": [f"{s} stars" for s in STARS], "-sentiment": by_stars(*["negative"] * 2, "neutral", *["positive"] * 2),
    },
    "a translation": {"Ttext": TEXT, "-text_en": [f"{text} {text}"[9:] for text in TEXT[::-1]], "Ostars": STARS},
    "films": {"-title": by_place("The Good Place", "Bad Boys", "Love Actually"), "TOwner Review": TEXT},
    "a reply that does not thank": {
        "Tsaid": TEXT, "-added": [f"Hi {name}, great to know that you came! Our team will be so glad, {n} times over." for n, name in enumerate(NAMES)],
    },
    "two things reviewed": {"TService Feedback": TEXT, "TProduct Feedback": PROS, "OHow satisfied are you with Acme?": STARS, "AService": near()},
    "only five stars": {"Ttext": TEXT, "Orating": 5, "-place_rating": MEAN},
    "german": {"DDatum": DATES, "OBewertung": STARS, "ASauberkeit": near(), "TÜberschrift": TITLE, "TKommentar": TEXT, "-Antwort": CONS, "-Alter": FEW},
    "russian": {"DДата": DATES, "-Автор": NAMES, "OОценка": STARS, "TОтзыв": TEXT, "TДостоинства": PROS, "TНедостатки": CONS},
    "turkish": {"DTarih": DATES, "-Ürün Adı": PLACES, "OPuan": STARS, "TBaşlık": TITLE, "TYorum": TEXT},
    "polish": {"DData": DATES, "OOcena ogólna": STARS, "AObsługa": near(), "TTytuł": TITLE, "TTreść": TEXT},
}  # fmt: skip


def as_csv(columns, *headers):
    cells = [column if isinstance(column, list) else [column] * ROWS for column in columns]
    out = io.StringIO()
    csv.writer(out).writerows([*headers, *zip(*cells, strict=True)])
    return out.getvalue().encode()


def roles(reviews):
    columns = reviews.columns
    return list(columns.text), columns.overall, list(columns.aspects), columns.date


@pytest.mark.parametrize("tool", LAYOUTS)
def test_tables(tool):
    layout = LAYOUTS[tool]
    reviews = read_reviews(as_csv(layout.values(), [name[1:] for name in layout]))
    text, overall, aspects, date = ([n[1:] for n in layout if n[0] == role] for role in "TOAD")
    assert roles(reviews) == (text, *(overall or [None]), aspects, *(date or [None]))
    again = to_reviews(reviews.table, spelled_out(reviews))
    assert again.columns == reviews.columns
    if overall:
        np.testing.assert_array_equal(again.overall.values, reviews.overall.values)


def test_no_header():
    reviews = read_reviews(as_csv([NAMES, FEW, STARS, TITLE, TEXT, REPLY, DATES]))
    assert roles(reviews) == (["column_4", "column_5"], "column_3", [], "column_7")


def test_qualtrics_questions_stand_for_their_numbers():
    asked = {
        "StartDate": ("Start Date", DATES),
        "Status": ("Response Type", 0),
        "Progress": ("Progress", 100),
        "Q1": ("How many times have you visited?", near()),
        "Q2_1": ("Please rate - Room", near()),
        "Q3": ("Overall, how satisfied are you?", SATISFIED),
        "Q4_NPS_GROUP": (f"{NPS} - Group", by_stars(1, 1, 1, 2, 3)),
        "Q4": (NPS, TEN),
        "Q5": ("What did you like?", PROS),
        "Q6": ("What should we change?", CONS),
    }
    questions, columns = zip(*asked.values(), strict=True)
    reviews = read_reviews(as_csv(columns, asked, questions, ['{"ImportId":"x"}'] * len(asked)))
    assert roles(reviews) == (["Q5", "Q6"], "Q3", ["Q2_1"], "StartDate")
    assert (reviews.overall.values.tolist(), reviews.nps.values.tolist()) == (STARS, TEN)


def test_a_bare_score_whose_zeros_complain_is_the_promoter_question():
    reviews = read_reviews(as_csv([TEN, TEXT], ["Score", "Comment"]))
    assert reviews.nps.values.tolist() == reviews.overall.values.tolist() == TEN


def test_close_guesses_are_reported():
    header = ["review", "notes", "rating", "stars", "tier"]
    data = as_csv([TEXT, CONS, STARS, near(), [6 - s for s in near()][::-1]], header)
    doubts = {doubt.role: doubt.message for doubt in guess_roles(read_table(data).frame).doubts}
    assert "'notes'" in doubts["text"]
    assert "could be 'stars'" in doubts["overall"]
    assert "'tier'" in doubts["aspects"]
    assert set(doubts.values()) <= set(read_reviews(data).warnings)


def test_in_a_large_file_numbers_that_follow_nothing_are_left_out():
    rows = [
        (TEXT[n % 60], STARS[n % 60], (n + n // 60) % 5 + 1, CLASS[n // 5], PLACES[n // 5])
        for n in range(300)
    ]
    reviews = read_reviews(
        pd.DataFrame(rows, columns=["text", "rating", "tier", "standard", "inn"])
    )
    assert reviews.columns.aspects == ()
    assert "'standard' are the same for each place" in reviews.warnings[0]
    assert "'tier' were left out" in reviews.warnings[1]


def label(value):
    return {"label": str(value)}


PLAIN = each(lambda n: {"rating": STARS[n], "text": TEXT[n]})
PLAIN_ROLES = (["text"], "rating", [], None)
DOCUMENTS = {
    "google business": (
        {"averageRating": 4.2, "reviews": each(lambda n: {
            "reviewer": {"displayName": NAMES[n]}, "comment": TEXT[n], "createTime": DATES[n],
            "starRating": ["ONE", "TWO", "THREE", "FOUR", "FIVE"][STARS[n] - 1],
            "reviewReply": {"comment": REPLY[n], "updateTime": DATES[n]} if n % 2 else None,
        })},
        (["comment"], "starRating", [], "createTime"),
    ),
    "app store feed": (
        {"feed": {"title": label("Customer Reviews"), "link": [{"href": URLS[0]}], "entry": each(lambda n: {
            "author": {"name": label(NAMES[n])}, "updated": label(DATES[n]), "im:voteSum": label(VOTES[n]),
            "im:rating": label(STARS[n]), "title": label(TITLE[n]), "im:version": label("4.2"),
            "content": label(TEXT[n]) | {"attributes": {"type": "text"}},
        })}},
        (["title.label", "content.label"], "im:rating.label", [], "updated.label"),
    ),
    "bazaarvoice": (
        {"Limit": 100, "Errors": [], "Results": each(lambda n: {
            "Rating": STARS[n], "RatingRange": 5, "ReviewText": TEXT[n], "SubmissionTime": DATES[n],
            "TotalPositiveFeedbackCount": VOTES[n], "Helpfulness": VOTES[n] / 4, "IsRecommended": STARS[n] > 3,
            "SecondaryRatings": {"Fit": {"Value": STARS[n - n % 2], "ValueRange": 5, "Label": "Fit"}},
            "ClientResponses": [{"Response": REPLY[n]}],
        })},
        (["ReviewText"], "Rating", ["SecondaryRatings.Fit.Value"], "SubmissionTime"),
    ),
    "tripadvisor scraper": (
        each(lambda n: {
            "rating": STARS[n], "travelDate": "2024-02", "publishedDate": DATES[n], "text": TEXT[n],
            "user": {"contributions": {"totalContributions": FEW[n]}}, "ownerResponse": {"text": REPLY[n]},
            "subratings": [{"name": "Service", "value": STARS[n - n % 2]}] if n % 3 else [],
            "placeInfo": {"name": PLACES[n], "rating": MEAN[n], "ratingHistogram": {"count1": CLASS[n]}},
        }),
        (["text"], "rating", ["subratings.Service"], "publishedDate"),
    ),
    "places with their reviews": (
        [{"title": PLACES[n], "rating": MEAN[n], "reviews": PLAIN[n : n + 20]} for n in (0, 20, 40)],
        PLAIN_ROLES,
    ),
    "pages": ([{"data": {"items": PLAIN[n : n + 30]}} for n in (0, 30)], PLAIN_ROLES),
    "graph edges": (
        {"data": {"reviews": {"edges": [{"node": review} for review in PLAIN]}}},
        (["node.text"], "node.rating", [], None),
    ),
    "reviews with comments": ([r | {"comments": [{"text": REPLY[0] * 9}]} for r in PLAIN], PLAIN_ROLES),
    "keyed by id": ({f"r{n}": review for n, review in enumerate(PLAIN)}, PLAIN_ROLES),
    "wrapped and keyed": ({"reviews": dict(zip(IDS, PLAIN, strict=True))}, PLAIN_ROLES),
    "a list a column": ({"rating": STARS, "text": TEXT}, PLAIN_ROLES),
    "pandas": ({"rating": dict(enumerate(STARS)), "text": dict(enumerate(TEXT))}, PLAIN_ROLES),
    "a key a language": (
        each(lambda n: {"rating": STARS[n], "text": {"de" if n % 4 else "en": TEXT[n]}}),
        (["text.en", "text.de"], "rating", [], None),
    ),
}  # fmt: skip


@pytest.mark.parametrize("tool", DOCUMENTS)
def test_documents(tool):
    document, expected = DOCUMENTS[tool]
    reviews = read_reviews(json.dumps(document).encode())
    assert roles(reviews) == expected
    assert reviews.overall.values.tolist() == STARS
    assert all(text.endswith(body) for text, body in zip(reviews.texts, TEXT, strict=True))


@pytest.mark.parametrize("indent", [None, 2])
def test_pages_one_after_another(indent):
    pages = (json.dumps({"reviews": PLAIN[n : n + 30]}, indent=indent) for n in (0, 30))
    assert read_reviews("\n".join(pages).encode()).texts == TEXT
