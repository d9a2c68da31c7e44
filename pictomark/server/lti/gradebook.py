"""The requests of Assignment and Grade Services, for one column of a platform's gradebook."""

import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode, urlsplit

from pictomark.errors import ServiceError
from pictomark.server.lti.access_tokens import forget_token
from pictomark.server.lti.messages import RESULT_SCOPE, SCORE_SCOPE
from pictomark.server.lti.platforms import Platform
from pictomark.server.outgoing import Reply, request

SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"
RESULTS_TYPE = "application/vnd.ims.lis.v2.resultcontainer+json"


class Grade(NamedTuple):
    given: float
    most: float

    @classmethod
    def in_results(cls, reply: Reply) -> Self | None:
        """None if the learner has no grade."""
        try:
            for each in json.loads(reply.body):
                if each.get("resultScore") is not None:
                    return cls(float(each["resultScore"]), float(each.get("resultMaximum") or 1))
        except (ValueError, TypeError, AttributeError):
            raise ServiceError("The platform's reply isn't a list of grades.") from None
        return None

    @property
    def share(self) -> float:
        return self.given / self.most

    def equals(self, share: float | None) -> bool:
        return share is not None and math.isclose(self.share, share, abs_tol=1e-5)

    def as_score(self) -> dict[str, Any]:
        numbers = {"scoreGiven": self.given, "scoreMaximum": self.most}
        return {"gradingProgress": "FullyGraded", **numbers}


class GradebookColumn(NamedTuple):
    platform: Platform
    line_item: str

    def post_score(self, score: Mapping[str, Any], token: str) -> Reply:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": SCORE_TYPE}
        reply = request("POST", self._address("scores"), headers, json.dumps(score).encode())
        return self._noted(reply, SCORE_SCOPE)

    def get_results(self, user: str, token: str) -> Reply:
        headers = {"Authorization": f"Bearer {token}", "Accept": RESULTS_TYPE}
        reply = request("GET", self._address("results", user_id=user), headers)
        return self._noted(reply, RESULT_SCOPE)

    def _noted(self, reply: Reply, scope: str) -> Reply:
        if reply.status == 401:
            forget_token(self.platform, scope)
        return reply

    def _address(self, service: str, **more: str) -> str:
        """Moodle's line items have a query, which must stay at the end."""
        parts = urlsplit(self.line_item)
        query = "&".join(filter(None, (parts.query, urlencode(more))))
        path = f"{parts.path.rstrip('/')}/{service}"
        return parts._replace(path=path, query=query, fragment="").geturl()
