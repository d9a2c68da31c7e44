"""Matching responses in the console and its exports."""

from pictomark.accounts.people import Role
from pictomark.server.console.pages.copies import RESPONSES_LISTED
from tests.cohorts import COPIED, REWORDED, two_copies
from tests.console.visitors import Visitor
from tests.queueing import entry


def test_only_the_organisations_examiners_see_matches_side_by_side(embedded_site):
    desk, administrator = embedded_site.desk, Visitor.signed_in(embedded_site)
    examiner = Visitor.signed_in(embedded_site, "Examiner B", Role.EXAMINER)
    desk.score(two_copies())
    exam = f"/exams/{desk.exam.id}"
    assert "No search yet" in examiner.get(f"{exam}/copies").text
    examiner.post(f"{exam}/copies", 403)
    assert "needs a worker" in administrator.post(f"{exam}/copies").text
    desk.loop.work()

    shown = examiner.get(f"{exam}/copies")
    assert "waits for approval" in shown.text
    assert shown.texts(".pair blockquote") == [COPIED, REWORDED]
    assert "big" not in " ".join(shown.texts(".pair .shared"))
    assert examiner.get(f"{exam}/copies?response=two").texts(".pair blockquote")[0] == REWORDED
    assert examiner.get(f"{exam}/copies?response=nobody", 404)
    assert examiner.get(f"{exam}/export/html").data.count(b'<section class="pair">') == 1
    Visitor.signed_in(embedded_site, "Examiner C", organisation="other").get(f"{exam}/copies", 404)


def test_every_match_is_on_one_page(embedded_site):
    desk, visitor = embedded_site.desk, Visitor.signed_in(embedded_site)
    desk.score([entry(f"r{n}", COPIED) for n in range(RESPONSES_LISTED + 5)])
    visitor.post(address := f"/exams/{desk.exam.id}/copies")
    desk.loop.work()
    first = visitor.get(address)
    second = visitor.get(first.html.find("a", string="Next page")["href"])
    named = [name for page in (first, second) for name in page.texts(".pair div:first-of-type a")]
    assert named == [f"r{n}" for n in range(RESPONSES_LISTED + 5) if n != 1]
