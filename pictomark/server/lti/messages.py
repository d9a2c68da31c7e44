"""The parts of a launch that we use. The rest, names and e-mail addresses included, is dropped."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
_ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
_ADMINISTRATORS = {f"{_ROLES}{of}/person#Administrator" for of in ("institution", "system")}

Identifier = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,255}$")]


class Titled(BaseModel):
    title: str | None = None


class ResourceLink(Titled):
    id: Identifier


class LinkingSettings(Titled):
    deep_link_return_url: str
    accept_types: list[str]
    text: str | None = None
    data: Any = None


class GradeService(BaseModel):
    scope: list[str] = []
    lineitem: str | None = None


class Message(BaseModel):
    user: Identifier = Field(validation_alias="sub")
    version: Literal["1.3.0"] = Field(validation_alias=f"{CLAIM}version")
    deployment: Identifier = Field(validation_alias=f"{CLAIM}deployment_id")
    roles: list[str] = Field(validation_alias=f"{CLAIM}roles")

    def has_role(self, name: str) -> bool:
        """In this course. Canvas also sends the roles that someone has elsewhere in the school."""
        return any(
            role in (name, f"{_ROLES}membership#{name}")
            or role.startswith(f"{_ROLES}membership/{name}#")
            for role in self.roles
        )

    @property
    def is_instructor(self) -> bool:
        """Whoever builds or administers the course counts as one, unless they also take it."""
        staff = any(map(self.has_role, ("ContentDeveloper", "Administrator")))
        staff = staff or not _ADMINISTRATORS.isdisjoint(self.roles)
        return self.has_role("Instructor") or (staff and not self.has_role("Learner"))


class LinkingRequest(Message):
    kind: Literal["LtiDeepLinkingRequest"] = Field(validation_alias=f"{CLAIM}message_type")
    settings: LinkingSettings = Field(validation_alias=f"{LINKING_CLAIM}deep_linking_settings")


class ActivityRequest(Message):
    kind: Literal["LtiResourceLinkRequest"] = Field(validation_alias=f"{CLAIM}message_type")
    link: ResourceLink = Field(validation_alias=f"{CLAIM}resource_link")
    course: Titled | None = Field(None, validation_alias=f"{CLAIM}context")
    custom: dict[str, Any] | None = Field(None, validation_alias=f"{CLAIM}custom")
    grades: GradeService | None = Field(None, validation_alias=GRADES_CLAIM)

    @property
    def line_item(self) -> str | None:
        """The address of its column in the gradebook, if it has one that we may write to."""
        return self.grades.lineitem if self.grades and SCORE_SCOPE in self.grades.scope else None


AnyRequest = Annotated[LinkingRequest | ActivityRequest, Field(discriminator="kind")]
