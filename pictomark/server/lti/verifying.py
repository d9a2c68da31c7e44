"""Accepting a platform's signed launch, once."""

from typing import Any

import jwt
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete, select

from pictomark.db.database import Database
from pictomark.db.dialects import clock, upsert
from pictomark.db.lti_tables import lti_nonces
from pictomark.server.lti.key_sets import platform_key
from pictomark.server.lti.keys import ALGORITHM
from pictomark.server.lti.messages import AnyRequest
from pictomark.server.lti.platforms import RefusedError
from pictomark.server.lti.registration import Registration
from pictomark.server.lti.tickets import OPEN_AGAIN

LEEWAY_SECONDS = 60
NONCE_KEPT_SECONDS = 86_400  # Far longer than its login lasts, whatever a server's clock says.
_REQUESTS: TypeAdapter[AnyRequest] = TypeAdapter(AnyRequest)
_FAULTS = {
    jwt.InvalidSignatureError: "its signature is wrong",
    jwt.InvalidAlgorithmError: f"it isn't signed with {ALGORITHM}",
    jwt.InvalidIssuerError: "it comes from another issuer",
    jwt.InvalidAudienceError: "it is meant for another tool",
    jwt.ExpiredSignatureError: "it has expired",
    jwt.ImmatureSignatureError: "it is dated in the future",
    jwt.MissingRequiredClaimError: "it lacks a required claim",
}


def accept_launch(
    database: Database, registration: Registration, id_token: str, nonce: str
) -> AnyRequest:
    claims = _signed_claims(registration, id_token)
    if claims["nonce"] != nonce:
        raise _refusal("it belongs to another login")
    try:
        message = _REQUESTS.validate_python(claims)
    except ValidationError as error:
        where = error.errors()[0]["loc"][1:] or ["message_type"]
        raise _refusal(f"its {str(where[0]).rpartition('/')[2]} is missing or wrong") from None
    if message.deployment not in registration.deployments:
        raise RefusedError(
            f"The deployment {message.deployment!r} isn't registered. "
            "Ask your administrator to add it to Pictomark."
        )
    if not _spend(database, nonce):
        raise _refusal("it has been used already")
    return message


def _signed_claims(registration: Registration, id_token: str) -> dict[str, Any]:
    client_id = registration.client_id
    try:
        name = jwt.get_unverified_header(id_token).get("kid")
        if not (key := platform_key(registration.keys_url, name)):
            raise _refusal("it is signed with an unknown key")
        claims = jwt.decode(
            id_token,
            key,
            [ALGORITHM],
            {"require": ["exp", "iat", "nonce"]},
            audience=client_id,
            issuer=[registration.issuer],
            leeway=LEEWAY_SECONDS,
        )
    except jwt.PyJWTError as error:
        raise _refusal(_FAULTS.get(type(error), "it can't be read")) from None
    ours_alone = claims["aud"] in (client_id, [client_id])
    if claims.get("azp", client_id if ours_alone else None) != client_id:
        raise _refusal(_FAULTS[jwt.InvalidAudienceError])
    return claims


def _spend(database: Database, nonce: str) -> bool:
    """Of any number of servers that try at once, one succeeds."""
    with database.transaction() as connection:
        now = clock(connection)
        old = select(lti_nonces.c.nonce).where(lti_nonces.c.spent_at < now - NONCE_KEPT_SECONDS)
        old = old.with_for_update(skip_locked=True)
        connection.execute(delete(lti_nonces).where(lti_nonces.c.nonce.in_(old)))
        new = upsert(connection, lti_nonces).values(nonce=nonce, spent_at=now)
        return bool(connection.scalar(new.on_conflict_do_nothing().returning(lti_nonces.c.nonce)))


def _refusal(fault: str) -> RefusedError:
    return RefusedError(f"The launch was refused, because {fault}. {OPEN_AGAIN}")
