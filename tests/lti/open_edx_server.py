"""Open edX's real LTI consumer, as a program: `python open_edx_server.py PORT TOOL`.

It is under the AGPL, so it only ever runs in this process of its own. What it asks of the rest of
an LMS is answered here, and the paths under /lms/ let a test look inside.
"""

import sys
from types import SimpleNamespace
from wsgiref.simple_server import make_server

import django
from django.conf import settings

PORT, TOOL = sys.argv[1:]
settings.configure(
    SECRET_KEY="for tests",
    ALLOWED_HOSTS=["localhost"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "lti_consumer"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    SESSION_ENGINE="django.contrib.sessions.backends.cache",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    MIGRATION_MODULES=dict.fromkeys(("auth", "contenttypes", "lti_consumer")),
    TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
    STATIC_URL="/static/",
    LMS_ROOT_URL=f"http://localhost:{PORT}",
    PLATFORM_NAME="Open edX",
    USAGE_ID_PATTERN="(?P<usage_id>.+)",
)
django.setup()

# Django's models can be imported only once it is set up.
from django.core.management import call_command  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.http import JsonResponse  # noqa: E402
from django.urls import include, path  # noqa: E402
from lti_consumer import api  # noqa: E402
from lti_consumer.data import Lti1p3LaunchData  # noqa: E402
from lti_consumer.models import LtiConfiguration  # noqa: E402
from lti_consumer.plugin import compat  # noqa: E402
from opaque_keys.edx.keys import UsageKey  # noqa: E402

UNIT = UsageKey.from_string("block-v1:school+english+1+type@lti_consumer+block@essay")
gradebook = {}
block = SimpleNamespace(
    display_name="Essay",
    context_id=UNIT.course_key,
    scope_ids=SimpleNamespace(usage_id=UNIT),
    lti_1p3_passport_id=None,
    has_score=True,
    weight=10,
    max_score=lambda: 10,
    is_past_due=lambda: False,
    set_user_module_score=lambda user, share, most, _: gradebook.update({user: share * most}),
)
compat.load_enough_xblock = compat.load_block_as_user = lambda _: block
compat.get_user_from_external_user_id = str
compat.user_has_studio_write_access = lambda *_: True


def ids(_):
    passport = config.lti_1p3_passport.passport_id
    return JsonResponse({"client": config.lti_1p3_client_id, "passport": passport})


def start(_, role, user):
    """Where a launch begins. Studio's is for choosing."""
    data = Lti1p3LaunchData(
        user, role, config.config_id, str(UNIT), context_id=str(UNIT.course_key)
    )
    if role == "instructor":
        return JsonResponse(api.get_lti_1p3_launch_start_url(data, True), safe=False)
    return JsonResponse(api.get_lti_1p3_content_url(data), safe=False)


urlpatterns = [
    path("api/", include("lti_consumer.plugin.urls")),
    path("lms/ids", ids),
    path("lms/start/<role>/<user>", start),
    path("lms/gradebook", lambda _: JsonResponse(gradebook)),
]
call_command("migrate", run_syncdb=True, verbosity=0)
config = LtiConfiguration.objects.create(
    version=LtiConfiguration.LTI_1P3,
    config_store=LtiConfiguration.CONFIG_ON_DB,
    location=UNIT,
    lti_1p3_oidc_url=f"{TOOL}/login",
    lti_1p3_launch_url=f"{TOOL}/launch",
    lti_advantage_deep_linking_enabled=True,
    lti_advantage_deep_linking_launch_url=f"{TOOL}/launch",
    lti_advantage_ags_mode=LtiConfiguration.LTI_ADVANTAGE_AGS_DECLARATIVE,
)
config.lti_1p3_passport.lti_1p3_tool_keyset_url = f"{TOOL}/keys"
config.lti_1p3_passport.save()
with make_server("127.0.0.1", int(PORT), get_wsgi_application()) as server:
    print("Serving", flush=True)
    server.serve_forever()
