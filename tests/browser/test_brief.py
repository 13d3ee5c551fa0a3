import re
from dataclasses import replace

import numpy as np
from insights.made_up import findings_of, reviews_of, summary_of, topics_of

from dmsc_core.insights import caveats, narrative, report, wording
from dmsc_core.insights.scope import Scope
from dmsc_core.schema import Ratings, Scale

LONG = "The lounge at the far end of the terminal was so crowded that we found nowhere to sit down"


def fullest(count=3000):
    """Every figure and sentence that a brief can hold, with names and quotes of full length."""
    rng, later = np.random.default_rng(0), np.arange(count) >= count / 2
    ours = rng.random(count) < 0.6
    made = rng.random((count, 6)) < np.where(later & ours, 0.2, 0.05)[:, None]
    economy = rng.random(count) < np.where(later, 0.9, 0.1)
    overall = np.clip(5 - 0.7 * made.sum(1) - economy + rng.normal(0, 0.3, count), 1, 5)
    cabins = ("Economy and premium economy", "Business and first class")
    unread = rng.random(count) < np.where(later, 0.3, 0.02)
    words = [LONG.split() + [f"word{row % 2500}{n}" for n in range(30)] for row in range(count)]
    reviews = reviews_of(
        count,
        overall,
        np.where(later, "2024-07-15", "2023-06-15"),
        [" ".join(own) for own in words],
        np.where(unread, "not_english", "ok"),
        cabin=np.where(economy, *cabins),
        airline=np.where(ours, "Ours", rng.choice([f"{LONG} {n}" for n in range(6)], count)),
    )
    reviews = replace(
        reviews,
        recommend=Ratings((overall > 3) * 1.0, Scale(0, 1)),
        nps=Ratings((2 * overall).round(), Scale(0, 10)),
        ratings={f"rating_{k}": Ratings(5.0 - 4 * made[:, k], Scale(1, 5)) for k in range(6)},
        assumptions=(f"{LONG}, and so it was said twice.",) * 2,
    )
    named = {f"Lounges and terminals > “{LONG} {k}”": hit for k, hit in enumerate(made.T)}
    topics = topics_of(
        reviews,
        named,
        {name: ~hit for name, hit in named.items()},
        ~unread & (rng.random(count) < 0.9),
        requests={name: np.roll(hit, 1) for name, hit in named.items()},
    )
    findings = findings_of(np.tile(overall[:, None], 10), ~unread)
    scope = Scope(segment="cabin", pair=cabins, ours=("airline", "Ours"))
    return summary_of(reviews, findings, topics=topics, scope=scope, warnings=[LONG])


def printed_pages(page, summary, without=".brief ~ *"):
    page.set_content(report.render(summary))
    page.add_style_tag(content="body, .quiet { font-family: 'DejaVu Sans' }")  # a wide font
    page.evaluate("css => document.querySelectorAll(css).forEach(node => node.remove())", without)
    return len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))


def test_five_pages_after_the_brief_hold_a_change_the_fixes_and_six_competitors(page):
    summary = fullest(350)
    summary = replace(summary, scope=Scope(ours=summary.scope.ours))
    assert len(summary.rivals.each) == 6 and summary.changes[0].movers
    assert printed_pages(page, summary, without=".brief") <= 5


def test_the_brief_prints_on_one_page_however_much_it_has_to_say(page, monkeypatch):
    summary = fullest()
    parts = (narrative.what_changed, narrative.what_to_fix, narrative.how_we_compare)
    assert all(part(summary) for part in (*parts, narrative.who_differs))
    assert len(" ".join(caveats.of(summary))) > 500
    assert printed_pages(page, summary) == 1
    monkeypatch.setattr(caveats, "of", lambda _: [LONG * 2])
    for sentences in (0, 2):  # with less to say, the type is larger
        monkeypatch.setattr(wording, "first_sentences", lambda *_, n=sentences: [LONG * n])
        assert printed_pages(page, summary) == 1
