"""What an administrator tells us about a platform."""

import re
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from pictomark.entries import require_name
from pictomark.errors import InputError
from pictomark.exams.delivery.destinations import require_address

PRESETS = {
    "moodle": {
        "issuer": "{site}",
        "login_url": "{site}/mod/lti/auth.php",
        "token_url": "{site}/mod/lti/token.php",
        "keys_url": "{site}/mod/lti/certs.php",
    },
    "canvas": {
        "issuer": "https://canvas.instructure.com",
        "login_url": "https://sso.canvaslms.com/api/lti/authorize_redirect",
        "token_url": "https://sso.canvaslms.com/login/oauth2/token",
        "keys_url": "https://sso.canvaslms.com/api/lti/security/jwks",
    },
    "other": {"issuer": "{site}"},
}


class Registration(BaseModel, frozen=True):
    site: str
    issuer: str
    client_id: str
    deployments: list[str]
    login_url: str
    token_url: str
    keys_url: str
    token_audience: str
    origins: list[str]

    @classmethod
    def from_options(
        cls,
        site: str,
        preset: str,
        client_id: str,
        deployments: list[str],
        *,
        other_origins: list[str] | None = None,
        allow_http: bool = False,
        **typed: str | None,
    ) -> Self:
        """`typed` gives fields that the preset lacks, or has otherwise."""
        site = site.rstrip("/")
        fields = {name: value.format(site=site) for name, value in PRESETS[preset].items()}
        fields |= {name: value for name, value in typed.items() if value}
        addresses = [site, *(other_origins or [])]
        for name in ("login_url", "token_url", "keys_url"):
            if name not in fields:
                raise InputError(f"Give --{name.replace('_', '-')}, or name the --platform.")
            addresses.append(fields[name])
        for address in addresses:
            require_address(address, allow_http=allow_http)
        require_name("client id", client_id)
        for deployment in deployments:
            require_name("deployment id", deployment)
        return cls(
            site=site,
            client_id=client_id.strip(),
            deployments=list(dict.fromkeys(each.strip() for each in deployments)),
            origins=list(dict.fromkeys(map(_origin, addresses))),
            **{"token_audience": fields["token_url"]} | fields,
        )

    def owns(self, address: str) -> bool:
        """By its first characters, which no two parsers can read differently."""
        on_origin = address.startswith(tuple(f"{origin}/" for origin in self.origins))
        return on_origin and address.isprintable()


def _origin(address: str) -> str:
    parts = urlsplit(address)
    if not re.fullmatch(r"[\w.:\[\]-]+", parts.netloc, re.ASCII):
        raise InputError("Write the address's host in ASCII, as a browser sends it.")
    return f"{parts.scheme}://{parts.netloc.lower()}"
