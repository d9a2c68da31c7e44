"""A platform built on `lti1p3platform`, whose gradebook has the rules of three real ones."""

import json
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from html import escape
from types import SimpleNamespace
from urllib.parse import urlencode

from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.score import ActivityProgress, GradeProgress, UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from pictomark.server.listener import listen, serving

CLIENT, DEPLOYMENT = "the-client", "the-deployment"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{ROLES}membership#Learner", f"{ROLES}membership#Instructor"
CANVAS = "https://canvas.instructure.com/lti/submission"
RESULTS = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
# LTI Platform Storage, which the library lacks. It is as slow to reply as a busy page can be.
STORAGE = """<script>const kept = {}; addEventListener("message", ({data, source, origin}) => {
  if (data.subject === "lti.put_data") kept[data.key] = data.value;
  const reply = {...data, subject: data.subject + ".response", value: kept[data.key]};
  setTimeout(() => source.postMessage(reply, origin), data.subject === "lti.get_data" ? 1200 : 0);
})</script>"""


@cache
def key_pair(name):
    key = JWK.generate(kty="RSA", size=2_048)
    return key.get_op_key("sign"), key.export_to_pem().decode()


def canvas_refusal(message, status=422):
    return JSONResponse({"errors": {"type": "refused", "message": message}}, status)


class Config(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, issuer, tool):
        self._registration = registration = Registration().set_iss(issuer).set_client_id(CLIENT)
        registration.set_deployment_id(DEPLOYMENT).set_oidc_login_url(f"{tool}/login")
        registration.set_launch_url(f"{tool}/launch").set_deeplink_launch_url(f"{tool}/launch")
        registration.set_tool_key_set_url(f"{tool}/keys")
        self.use_keys("platform")

    def use_keys(self, name):
        private, public = key_pair(name)
        self._registration.set_platform_private_key(private).set_platform_public_key(public)
        # Given as text, the private key would be slowly parsed for each signature.
        self._registration.get_kid = lambda: Registration.get_jwk(public)["kid"]

    def get_registration_by_params(self, **_):
        return self._registration


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **_):
        return launch_data


class Gradebook(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = None
    update_lineitem = delete_lineitem = get_results = None

    def update_score(self, lms, score):
        # The rules of Open edX's serializer.
        assert isinstance(score["userId"], str)
        ActivityProgress(score["activityProgress"]), GradeProgress(score["gradingProgress"])
        if "scoreGiven" in score:
            assert 0 <= score["scoreGiven"] <= score["scoreMaximum"] > 0
        stamp = datetime.fromisoformat(score["timestamp"])
        assert stamp.tzinfo
        earlier = [each for each in lms.scores if each["userId"] == score["userId"]]
        # Moodle's rule.
        if earlier and datetime.fromisoformat(earlier[-1]["timestamp"]) >= stamp.replace(
            microsecond=0
        ):
            return UpdateScoreStatus.OLD_TIMESTAMP
        lms.scores.append(score)
        return UpdateScoreStatus.SUCCESS


class Lms:
    @classmethod
    @contextmanager
    def running(cls):
        """On `localhost`, which to a browser is another site than the tool's 127.0.0.1."""
        lms = cls()
        names = ("course", "auth", "certs", "token", "chosen")
        routes = [Route(f"/{name}", getattr(lms, name), methods=["GET", "POST"]) for name in names]
        routes.append(Route("/{start:path}/lineitem/scores", lms.score, methods=["POST"]))
        routes.append(Route("/{start:path}/lineitem/results", lms.results))
        with listen("127.0.0.1", 0) as listener, serving(listener, Starlette(routes=routes)):
            lms.url = f"http://localhost:{listener.getsockname()[1]}"
            yield lms

    def install(self, tool):
        self.config = Config(issuer=self.url, tool=tool)
        self.custom = {"pictomark_exam": "x", "pictomark_prompt": "cat"}
        self.line_item = f"{self.url}/items/1/lineitem?type_id=3"
        self.roles = {"teacher": [INSTRUCTOR]}
        self.scores, self.links, self.tokens_given = [], [], 0
        self.refusal = self.lost_answer = None
        self.in_canvas, self.bodies, self.attempts = {}, {}, 1
        self.reported, self.refused_scope = {}, None

    def act_as_canvas(self):
        self.line_item = f"{self.url}/api/lti/courses/1/lineitem?type_id=3"

    def mark_by_hand(self, user, mark):
        """On an assignment of five points."""
        self.in_canvas[user] = mark
        self.reported[user] = {"resultScore": mark, "resultMaximum": 5}

    def login_address(self, user, hint):
        login = Login(None, self.config)
        login.set_lti_message_hint(hint)
        return login.initiate_login(user)

    def course_address(self, user, hint="link-1", **more):
        return f"{self.url}/course?{urlencode({'user': user, 'hint': hint, **more})}"

    def launch(self, query):
        """The fields that the browser posts to the tool."""
        user, hint = query["login_hint"], query["lti_message_hint"]
        assert (query["scope"], query["response_type"]) == ("openid", "id_token")
        assert (query["response_mode"], query["prompt"]) == ("form_post", "none")
        launch = Launch(SimpleNamespace(get_data=query), self.config)
        launch.set_user_data(user, self.roles.get(user, [LEARNER]))
        launch.set_launch_context_claim("course-1", context_title="English B1")
        if hint == "choose":
            launch.set_dl(f"{self.url}/chosen", extra_data="opaque")
        else:
            launch.set_resource_link_claim(hint, title="Week 3: describe a <photo>")
            launch.set_custom_parameters_claim(self.custom)
            launch.set_ags(f"{self.url}/items", self.line_item)
        return launch.lti_launch()

    def course(self, request):
        query = request.query_params
        address = self.login_address(query["user"], query["hint"])
        address += "&lti_storage_target=_parent" * ("storage" in query)
        frame = f'<iframe name="tool" title="Tool" src="{escape(address)}" width=980 height=620>'
        return HTMLResponse(f"{STORAGE}{frame}</iframe>")

    def auth(self, request):
        sent = self.launch(dict(request.query_params))
        assert sent["launch_url"] == self.config.get_registration().get_launch_url()
        fields = "".join(
            f'<input type="hidden" name="{name}" value="{sent[name]}">'
            for name in ("state", "id_token")
        )
        return HTMLResponse(
            f'<form method="post" action="{sent["launch_url"]}">{fields}<button>Go on</button>'
            "</form><script>document.forms[0].submit()</script>"
        )

    def certs(self, _):
        return JSONResponse(self.config.get_jwks())

    async def token(self, request):
        form = dict(await request.form())
        claims = self.config.tool_validate_and_decode(form["client_assertion"])
        assert (claims["iss"], claims["sub"], claims["aud"]) == (CLIENT, CLIENT, str(request.url))
        if self.refused_scope in form["scope"].split():
            return JSONResponse({"error": "invalid_scope", "error_description": "No."}, 400)
        self.tokens_given += 1
        return JSONResponse(self.config.get_access_token(form))

    async def chosen(self, request):
        form = dict(await request.form())
        self.links += self.config.validate_deeplinking_resp(form)
        claims = self.config.tool_validate_and_decode(form["JWT"])
        assert (claims["iss"], claims["aud"]) == (CLIENT, self.url)
        assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
        assert claims["https://purl.imsglobal.org/spec/lti/claim/deployment_id"] == DEPLOYMENT
        self.custom = self.links[-1]["custom"]
        return HTMLResponse("The activity is saved.")

    async def score(self, request):
        if self.refusal:
            return self.refusal
        assert request.url.query == "type_id=3"
        assert request.headers["content-type"] == "application/vnd.ims.lis.v1.score+json"
        score = json.loads(await request.body())
        if (
            score[CANVAS]["new_submission"]
            and len(self.bodies.get(score["userId"], [])) >= self.attempts
        ):
            return canvas_refusal("The maximum number of allowed attempts has been reached")
        sent = SimpleNamespace(headers=request.headers, method="POST", json=score)
        gradebook = Gradebook(sent, self.config, f"{self.url}/items", self.line_item)
        status = gradebook.handle_resp(gradebook.handle_update_score, line_item_id=self).code
        if status < 300:
            self.as_canvas_would(score["userId"], score.get("scoreGiven"), **score[CANVAS])
            # Canvas reports a tool's last score, even if the gradebook kept another grade.
            sent = score.get("scoreGiven"), score.get("scoreMaximum")
            self.reported[score["userId"]] = {"resultScore": sent[0], "resultMaximum": sent[1]}
        return Response(status_code=self.lost_answer or status)

    def results(self, request):
        if self.refusal:
            return self.refusal
        token = request.headers["authorization"].removeprefix("Bearer ")
        assert self.config.validate_token(token, [RESULTS])
        found = self.reported.get(user := request.query_params["user_id"])
        given = {name: value for name, value in (found or {}).items() if value is not None}
        return JSONResponse([{"userId": user, **given}] if found else [])

    def as_canvas_would(self, user, mark, new_submission, preserve_score=False, **extension):
        """Its `prioritize_non_tool_grade` keeps any mark, whoever gave it."""
        if new_submission:
            self.bodies.setdefault(user, []).append(extension.get("submission_data"))
        keeps = extension.get("prioritize_non_tool_grade") and self.in_canvas.get(user) is not None
        if not preserve_score and (mark is None or not keeps):
            self.in_canvas[user] = mark

    def marks(self, user):
        """Each mark that came, or the progress of a score with none."""
        return [
            each["scoreGiven"]
            if each["gradingProgress"] == "FullyGraded"
            else each["gradingProgress"]
            for each in self.scores
            if each["userId"] == user
        ]
