from test_pages import content, opened, widget

from dmsc_core.intake import read_reviews
from dmsc_core.ratings.about import AspectSpec
from dmsc_core.workspace import datasets


def test_each_language_has_its_own_cloud(workspace, jobs_run_here):
    texts = [f"Las habitaciones estaban muy sucias y eran pequeñas, noche {n}." for n in range(5)]
    texts += [f"The room was dirty and too small on night {n}." for n in range(3)]
    datasets.add(
        workspace, "two.csv", read_reviews(texts), model="general", about=(AspectSpec("room"),)
    )
    opened("keywords")  # which starts the analysis
    app = opened("keywords")
    assert "sucias" in content(app)
    assert "dirty" not in content(app)
    widget(app.selectbox, "Language").select("en").run()
    assert "Sentences with “too small”" in content(app)
    assert "sucias" not in content(app)
