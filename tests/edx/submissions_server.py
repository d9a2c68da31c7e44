"""The real edx-submissions, as a program: `python submissions_server.py FOLDER PORT`.

It is under the AGPL, so it only ever runs in this process of its own. The paths under /lms/ do
what the rest of an LMS would, and let a test look inside.
"""

import json
import sys
from datetime import timedelta
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

import django
from django.conf import settings

FOLDER, PORT = sys.argv[1:]
settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")),
        "submissions",
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": f"{FOLDER}/lms.sqlite",
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "init_command": "PRAGMA synchronous=OFF"},
        }
    },
    MIGRATION_MODULES=dict.fromkeys(("auth", "contenttypes", "sessions", "submissions")),
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    CSRF_COOKIE_NAME="edx-csrftoken",
)
django.setup()

# Django's models can be imported only once it is set up.
from django.contrib.auth.models import Group, User  # noqa: E402
from django.contrib.sessions.models import Session  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db.models import F  # noqa: E402
from django.http import JsonResponse  # noqa: E402
from django.urls import include, path  # noqa: E402
from django.views.decorators.csrf import csrf_exempt  # noqa: E402
from openedx_events.learning.signals import EXTERNAL_GRADER_SCORE_SUBMITTED  # noqa: E402
from submissions.api import create_external_grader_detail  # noqa: E402
from submissions.models import ExternalGraderDetail, Score  # noqa: E402

DELETED_PROBLEM = "deleted"


def submit(queue, text, prompt, learner, problem):
    item = {"student_id": learner, "course_id": "c", "item_id": problem, "item_type": "problem"}
    return create_external_grader_detail(item, text, queue, "key", prompt, 5).submission.id


def look(number):
    detail = ExternalGraderDetail.objects.get(submission_id=number)
    points = Score.objects.filter(submission_id=number).values_list("points_earned", flat=True)
    reply = json.loads(detail.grader_reply or "{}")
    return {"status": detail.status, "points": list(points), **reply}


def let_leases_lapse(queue):
    waiting = ExternalGraderDetail.objects.filter(queue_name=queue)
    waiting.update(status_time=F("status_time") - timedelta(minutes=6))


def reset(number):
    ExternalGraderDetail.objects.get(submission_id=number).update_status("pending")


def end_sessions():
    return Session.objects.all().delete()[0]


@csrf_exempt
def act(request, action):
    actions = {
        each.__name__: each for each in (submit, look, let_leases_lapse, reset, end_sessions)
    }
    return JsonResponse(actions[action](*json.loads(request.body)), safe=False)


def update_problem(score, **_):
    """The LMS's own receiver raises when it can't load the problem."""
    if score.module_id == DELETED_PROBLEM:
        raise LookupError


class Server(ThreadingMixIn, WSGIServer):
    request_queue_size = 32


urlpatterns = [path("xqueue/", include("submissions.urls")), path("lms/<action>", act)]
EXTERNAL_GRADER_SCORE_SUBMITTED.connect(update_problem)
call_command("migrate", run_syncdb=True, verbosity=0)
User.objects.create_user("outsider", password="pass wörd&")
User.objects.create_user("grader", password="pass wörd&").groups.add(
    Group.objects.create(name="xqueue")
)
with make_server("127.0.0.1", int(PORT), get_wsgi_application(), Server) as server:
    print("Serving", flush=True)
    server.serve_forever()
