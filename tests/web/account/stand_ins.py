"""Stand-ins for Entra, Google, Keycloak and GitLab, on loopback.

Each has the paths, the issuer and the claims that its maker's docs give. They sign real tokens, and check the
client's secret and PKCE. They have no login page: `answer` plays the person's part.
"""

import base64
import hashlib
import secrets
import threading
import time
from functools import cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, request
from joserfc import jwt
from joserfc.jwk import RSAKey
from werkzeug.serving import make_server

CAMPUS = "aaaabbbb-0000-cccc-1111-dddd2222eeee"
ELSEWHERE = "bbbbcccc-1111-dddd-2222-eeee3333ffff"
PERSONAL = "9188040d-6c67-4c5b-b112-36a304b66dad"


@cache
def signing_key():
    return RSAKey.generate_key(2048, {"kid": "1"})


class StandIn:
    def __init__(self):
        app = Flask(__name__)
        app.get("/<path:path>")(self._get)
        app.post("/token")(self._token)
        self._server = make_server("127.0.0.1", 0, app)
        self.origin = f"http://127.0.0.1:{self._server.port}"
        self._codes, self._user_infos = {}, {}
        self.key_issuer = None
        self.user_info_status = 200

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def plain(self, path="", issuer=None):
        """A provider that keeps to the standard. Returns its `--oidc-url`."""
        self._discovery = f"{path}/.well-known/openid-configuration"
        self._document = {"issuer": issuer or self.origin + path}
        self._issuer = self._document["issuer"]
        return self.origin + path

    def entra(self, tenant):
        """`tenant` is an id, a domain name, or one of Microsoft's three words."""
        ids = {"common": "{tenantid}", "organizations": "{tenantid}", "consumers": PERSONAL}
        url = self.plain(f"/{tenant}/v2.0", f"{self.origin}/{ids.get(tenant, CAMPUS)}/v2.0")
        self._document["cloud_instance_name"] = "microsoftonline.com"
        self._issuer = self.key_issuer = self.origin + "/{tenantid}/v2.0"
        return url

    def answer(self, address, claims, user_info=None):
        """Where the provider sends a browser back to, once its person has signed in."""
        assert address.startswith(f"{self.origin}/authorize?")
        asked = dict(parse_qsl(urlsplit(address).query))
        now = int(time.time())
        issuer = self._issuer.replace("{tenantid}", claims.get("tid", ""))
        token = {"iss": issuer, "sub": "1", "aud": "judge", "iat": now, "exp": now + 600}
        token |= {"nonce": asked["nonce"], **claims}
        code = secrets.token_hex()
        self._codes[code] = asked, token
        self._user_infos[code] = {"sub": token["sub"], **(user_info or {})}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def _get(self, path):
        if request.path == self._discovery:
            return self._document | {
                "authorization_endpoint": f"{self.origin}/authorize",
                "token_endpoint": f"{self.origin}/token",
                "userinfo_endpoint": f"{self.origin}/userinfo",
                "jwks_uri": f"{self.origin}/keys",
                "id_token_signing_alg_values_supported": ["RS256"],
            }
        if path == "keys":
            scope = {"issuer": self.key_issuer} if self.key_issuer else {}
            return {"keys": [signing_key().as_dict(private=False) | scope]}
        if path == "userinfo":
            return self._user_infos[request.authorization.token], self.user_info_status
        return "Not found", 404

    def _token(self):
        if (request.authorization.username, request.authorization.password) != ("judge", "secret"):
            return {
                "error": "invalid_client",
                "error_description": "AADSTS7000215: Invalid client secret",
            }, 401
        code = request.form["code"]
        asked, claims = self._codes.pop(code)
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
        assert request.form["redirect_uri"] == asked["redirect_uri"]
        id_token = jwt.encode({"alg": "RS256", "kid": "1"}, claims, signing_key())
        return {"token_type": "Bearer", "access_token": code, "id_token": id_token}
