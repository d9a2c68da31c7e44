import pytest

from tests.lti.course import Course
from tests.lti.lms import Lms


@pytest.fixture(scope="module")
def lms():
    with Lms.running() as running:
        yield running


@pytest.fixture
def course(embedded_site, lms):
    return Course(embedded_site, lms)


@pytest.fixture
def course_on_each_database(site, lms):
    return Course(site, lms)
