"""`pictomark destinations add-lti`."""

from typing import Annotated, Literal

from typer import Argument, Option

from pictomark.cli.destinations import AllowHttp
from pictomark.cli.settings_options import EXAMS, with_settings
from pictomark.cli.storage import open_database
from pictomark.progress import stderr
from pictomark.settings import QueueSettings

_OTHERS = "For other platforms, and a Canvas that you host"


def _for_others(help_: str) -> object:
    return Option(metavar="URL", help=help_, rich_help_panel=_OTHERS)


@with_settings(EXAMS)
def add_lti(
    settings: QueueSettings,
    site: Annotated[str, Argument(metavar="URL", help="The address at which candidates use it.")],
    client_id: Annotated[str, Option(metavar="ID", help="As the platform shows it.")],
    deployment: Annotated[list[str], Option(metavar="ID", help="Repeat it for each deployment.")],
    platform: Annotated[
        Literal["moodle", "canvas", "other"], Option(help="Fills in the platform's addresses.")
    ] = "other",
    exam: Annotated[str | None, Option(metavar="NAME", help="Only this exam's prompts.")] = None,
    origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Another address of its pages or gradebook.")
    ] = None,
    issuer: Annotated[str | None, _for_others("By default, its own address.")] = None,
    login_url: Annotated[str | None, _for_others("Its OpenID authorisation endpoint.")] = None,
    token_url: Annotated[str | None, _for_others("Where it gives access tokens.")] = None,
    keys_url: Annotated[str | None, _for_others("Its public key set.")] = None,
    token_audience: Annotated[str | None, _for_others("By default, --token-url.")] = None,
    new_keys: Annotated[
        bool, Option("--new-keys", help="Replace Pictomark's keys for it. Open pages expire.")
    ] = False,
    allow_http: AllowHttp = False,
) -> None:
    """Let Moodle, Canvas or another LTI 1.3 platform use your prompts and get the marks.

    Run it again with the same client id to replace a platform's settings.
    """
    from pictomark.server.lti import require_extra

    require_extra()
    from pictomark.exams.exam import Exam
    from pictomark.server.lti.platforms import register
    from pictomark.server.lti.registration import Registration

    registration = Registration.from_options(
        site,
        platform,
        client_id,
        deployment,
        other_origins=origin,
        allow_http=allow_http,
        issuer=issuer,
        login_url=login_url,
        token_url=token_url,
        keys_url=keys_url,
        token_audience=token_audience,
    )
    with open_database(settings) as database:
        only = None if exam is None else Exam.named(database, settings.organisation, exam)
        added = register(database, settings.organisation, registration, only, new_keys=new_keys)
    tool = f"{(settings.public_url or 'PICTOMARK_PUBLIC_URL').rstrip('/')}/lti"
    stderr.print(
        f"Destination {added.id} takes launches from the deployments "
        f"{', '.join(registration.deployments)}, for "
        f"{f'the exam {exam!r}' if only else 'every exam'} of {settings.organisation!r}."
    )
    print(f"Launch, redirect and deep linking: {tool}/launch")
    print(f"Login: {tool}/login\nPublic keys: {tool}/keys")
