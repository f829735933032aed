"""What ErrorAnalysisTable shows, as a function of a snapshot and its options."""

import pandas as pd
from markupsafe import Markup

from diagwidgets.arrays import Ints
from diagwidgets.charts.results import class_confusion
from diagwidgets.diagnostics.mistakes.tally import tally
from diagwidgets.experiment.snapshot import ExperimentSnapshot, Snapshot
from diagwidgets.html.render import render
from diagwidgets.widgets.base.controls import Control, choice, toggle
from diagwidgets.widgets.base.view import Memo, Options, View
from diagwidgets.widgets.error_table.listing import Listing, Selection
from diagwidgets.widgets.error_table.page import table_page
from diagwidgets.widgets.error_table.suspects import SuspectListing


def listing_of(snapshot: Snapshot, memo: Memo) -> Listing:
    """The predictions at the threshold, beside those from before the last change of model."""
    key = snapshot.scores_key(), snapshot.earlier_key(), snapshot.threshold, snapshot.positive
    metric = snapshot.setup.metric if isinstance(snapshot, ExperimentSnapshot) else None
    return memo.reuse(
        "listing",
        (key, metric),
        lambda: Listing(snapshot.predictions(), snapshot.earlier_predictions()),
    )


def shown_listing(snapshot: Snapshot, show: str, memo: Memo) -> Listing:
    """The listing that the rows on screen come from."""
    if show != "suspect" or not isinstance(snapshot, ExperimentSnapshot):
        return listing_of(snapshot, memo)
    setup = snapshot.setup
    return memo.reuse("suspects", setup.score_key(), lambda: SuspectListing.of(setup))


def listed_rows(snapshot: Snapshot, options: Options, memo: Memo) -> tuple[Listing, Ints]:
    """The listing, and the positions in it of the rows that pass the filters, in order."""
    listing = shown_listing(snapshot, options.show, memo)
    return listing, listing.rows(selection(snapshot, options), snapshot.tags)


def tag_totals(snapshot: Snapshot, sample: bool, memo: Memo) -> pd.DataFrame:
    """Each tag's share of the error."""
    listing, tags = listing_of(snapshot, memo), snapshot.tags
    among = listing.sample if sample else None
    return memo.reuse("tally", (listing, tags, sample), lambda: tally(listing.p, tags, among))


def table_view(snapshot: Snapshot, options: Options, memo: Memo) -> View:
    """The headline, the slices, the tally and one page of rows."""
    listing, rows = memo.keep("listed", listed_rows(snapshot, options, memo))
    chosen, tags, size = selection(snapshot, options), snapshot.tags, options.page_size
    number = min(options.page, max(len(rows) - 1, 0) // size)
    visible = rows[number * size :][:size]
    setup = snapshot.setup if isinstance(snapshot, ExperimentSnapshot) else None
    suspect = (
        options.show == "suspect"
    )  # the rows are then another model's, whose words are unknown
    page = memo.reuse(
        "page",
        (listing, visible.tobytes()),
        lambda: table_page(listing, visible, None if suspect else setup),
    )
    totals = tag_totals(snapshot, options.sample, memo)
    status = snapshot.tags_status
    keys = {tag: key for key, tag in status.keys.items()}
    said = listing.sentences(options.answers)
    panels = {
        "headline": render("parts.headline", *said, ""),
        "notices": render("table.notices", status, "tag" not in options.policy),
        **_overview(listing, totals, keys, options, memo),
    }
    place = number, size, len(rows), listing.filters(chosen), snapshot.tags_file is not None
    panels["rows"] = render("table.rows", page, tags, chosen, options.policy, *place)
    listed = "the chosen cell" if chosen.cell or chosen.pair else "mistakes"
    shows = {"errors": listed, "tagged": "tagged rows"} | listing_of(snapshot, memo).changes()
    if setup is not None and (options.answers or suspect):
        shows["suspect"] = "suspect labels"
    controls = [
        Control("text", "search", "Filter", options.search, hint="text, or age > 60"),
        toggle("sample", "Sample 100", options.sample),
        choice("show", "List", options.show, shows),
    ]
    names = {None: "any", "": "untagged"} | {name: name for name in sorted(totals.index)}
    more = [
        choice("only_tag", "Tag", options.only_tag, names),
        choice("page_size", "Rows a page", size, [8, 20, 50, 100]),
    ]
    counted = ", ".join(f"{name} {n:,}" for name, n in totals["rows"].items())
    sentences = *said, f"Tags: {counted}." * bool(counted)
    return View(sentences, panels, controls=controls, more=more, stills=[page.still(tags)])


def selection(snapshot: Snapshot, options: Options) -> Selection:
    """The filters and the order in force."""
    values = vars(options) | {"cell": snapshot.cell}
    return Selection._make(values[name] for name in Selection._fields)


def _overview(
    listing: Listing, totals: pd.DataFrame, keys: dict[str, str], options: Options, memo: Memo
) -> dict[str, Markup]:
    """The slices, the tally and the confusion matrix, where there are any."""
    p, policy = listing.p, options.policy
    # Empty ones keep their place: inserting a panel would take the focus from the rows.
    panels = dict.fromkeys(("slices", "tally"), Markup())
    own = options.show != "suspect"  # slices and the matrix describe the model's own mistakes
    if own and options.answers and (slices := listing.slices):
        panels["slices"] = render("table.slices", slices, options.slice, "slice" not in policy)
    if len(totals):
        picking = options.only_tag, "only_tag" not in policy
        panels["tally"] = render("table.tally", totals, keys, not p.classes, *picking)
    if own and p.task == "multiclass":
        grid, classes = class_confusion(p)
        memo.keep("classes", classes)
        now = tuple(classes.index(c) for c in options.pair or () if c in classes)
        panels["classes"] = render("parts.grid", grid, None if "pair" in policy else "pair", now)
    return panels
