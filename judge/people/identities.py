"""Who an OpenID Connect provider says that someone is, and which of their addresses that proves.

A proven address opens the account that has it, and claims its places on class lists. So an address is proven
only by a claim that its sender cannot choose. For most providers that is `email_verified`. Google sets that
claim too readily, and Microsoft Entra does not send it, so each has a rule of its own.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from judge.errors import InputError
from judge.people import accounts
from judge.text.names import plain_line

Claims: TypeAlias = Mapping[str, Any]

GOOGLE = "https://accounts.google.com"
_GMAIL_DOMAINS = ("gmail.com", "googlemail.com")
_PERSONAL_TENANT = "9188040d-6c67-4c5b-b112-36a304b66dad"  # of all personal Microsoft accounts
_ANY_TENANT = "{tenantid}"


class Issuer(NamedTuple):
    """A provider, as its discovery document describes it."""

    url: str
    is_entra: bool

    @staticmethod
    def described_by(document: Claims) -> "Issuer":
        # Entra has other hosts in the national clouds, so it is known by a key that only it has.
        return Issuer(document["issuer"], "cloud_instance_name" in document)

    @property
    def is_google(self) -> bool:
        return self.url == GOOGLE

    @property
    def takes_any_tenant(self) -> bool:
        """Whether this is Entra's `common` or `organizations`, where anyone can set up a tenant."""
        return self.is_entra and _ANY_TENANT in self.url

    def url_for(self, token: Claims) -> str:
        """The issuer that an ID token must name."""
        return for_tenant(self.url, token) if self.takes_any_tenant else self.url


def for_tenant(issuer_url: str, token: Claims) -> str:
    return issuer_url.replace(_ANY_TENANT, str(token.get("tid")))


class Statement(NamedTuple):
    """All that a provider has sent about one person."""

    issuer: Issuer
    token: Claims  # of the ID token, which has been validated
    user_info: Claims  # of the UserInfo endpoint. It is empty if that was not asked, or failed
    user_info_error: str = ""

    def text(self, claim: str) -> str:
        values = (self.token.get(claim), self.user_info.get(claim))
        return next((each for each in values if each and isinstance(each, str)), "")

    def email_in(self, claim: str) -> str:
        """The address in a claim. It is empty if the claim holds anything else."""
        sent = self.text(claim)
        try:
            email = accounts.read_email(sent)
        except InputError:
            return ""
        # In lower case, the Kelvin sign is a plain k, and the address is then someone else's.
        return email if email.isascii() == sent.isascii() else ""


class ClaimedAddress(NamedTuple):
    email: str
    claim: str  # that held it
    is_proven: bool
    reason: str


class Identity(NamedTuple):
    issuer: str
    subject: str
    name: str
    addresses: list[ClaimedAddress]  # the best for mail comes first

    @property
    def key(self) -> str:
        return f"{self.issuer} {self.subject}"

    @property
    def proven_emails(self) -> list[str]:
        return [each.email for each in self.addresses if each.is_proven]


class _Proof(NamedTuple):
    holds: bool
    reason: str


_TRUSTED = _Proof(True, "The site runs with --oidc-trust-email.")
_DENIED = _Proof(False, "The provider says that it is not verified (email_verified).")


def read_identity(sent: Statement, trusts_email: bool) -> Identity:
    if sent.issuer.is_entra:
        proofs = _entra_proofs(sent, trusts_email)
    elif sent.issuer.is_google:
        proofs = {"email": _google_proof(sent, trusts_email)}
    else:
        proofs = _standard_proofs(sent, trusts_email)

    by_email: dict[str, ClaimedAddress] = {}
    for claim, proof in proofs.items():
        email = sent.email_in(claim)
        if email and (email not in by_email or (proof.holds and not by_email[email].is_proven)):
            by_email[email] = ClaimedAddress(email, claim, proof.holds, proof.reason)
    return Identity(
        sent.issuer.url_for(sent.token), str(sent.token["sub"]), _name(sent), [*by_email.values()]
    )


def _name(sent: Statement) -> str:
    choices = (
        sent.text("name"),
        f"{sent.text('given_name')} {sent.text('family_name')}",
        sent.text("nickname"),
        *(sent.text(claim).partition("@")[0] for claim in ("preferred_username", "email", "upn")),
    )
    names = (plain_line(each[:1000])[: accounts.MAX_PERSON_NAME] for each in choices)
    return next((each for each in names if each), "")


def _flag(claims: Claims, name: str) -> bool | None:
    """A claim that is true, false or missing. Some providers send it as text, or as a number."""
    value = claims.get(name)
    return None if value is None else str(value).lower() in ("true", "1")


def _domain(email: str) -> str:
    return email.rpartition("@")[2]


def _is_denied(sent: Statement) -> bool:
    return any(_flag(each, "email_verified") is False for each in (sent.token, sent.user_info))


def _is_verified(sent: Statement) -> bool:
    """Whether `email_verified` is true, and is not said of another address."""
    email = sent.email_in("email")
    return any(
        _flag(each, "email_verified") and accounts.tidy_email(str(each.get("email", email))) == email
        for each in (sent.token, sent.user_info)
    )


def _standard_proofs(sent: Statement, trusts_email: bool) -> dict[str, _Proof]:
    """The proof of `email`. Without that claim, a user name that looks like an address takes its place."""
    claim = next((each for each in ("email", "upn", "preferred_username") if sent.email_in(each)), "email")
    if _is_denied(sent):
        proof = _DENIED
    elif claim == "email" and _is_verified(sent):
        proof = _Proof(True, "The provider has verified it (email_verified).")
    elif sent.user_info_error:
        proof = _Proof(False, "The ID token does not say whether it is verified, and UserInfo failed.")
    elif trusts_email:
        proof = _TRUSTED
    else:
        proof = _Proof(
            False,
            "The provider does not say that it is verified. Have it send email and email_verified."
            " If people cannot choose their address or user name there, --oidc-trust-email also proves it.",
        )
    return {claim: proof}


def _google_proof(sent: Statement, trusts_email: bool) -> _Proof:
    """A personal Google account can have any address, and stays verified after the mailbox changes hands."""
    if _is_denied(sent) or not _is_verified(sent):
        return _DENIED
    if _domain(sent.email_in("email")) in _GMAIL_DOMAINS:
        return _Proof(True, "It is a Gmail address, and Google has verified it (email_verified).")
    if sent.text("hd"):
        return _Proof(True, "It belongs to a Google Workspace account (hd and email_verified).")
    if trusts_email:
        return _TRUSTED
    return _Proof(
        False,
        "This is a personal Google account (no hd) with an address outside Gmail."
        " Google checked the address once, and it may have another owner now.",
    )


def _entra_proofs(sent: Statement, trusts_email: bool) -> dict[str, _Proof]:
    """Any tenant can put any address in `email`. A member's `upn` must be in a domain that the tenant owns.

    `preferred_username` is the `upn` or an alias of it, but Microsoft promises no format for it.
    So it counts only from the one tenant that the operator has named.
    """
    is_member = _is_member(sent.token)
    is_insider = is_member and not sent.issuer.takes_any_tenant
    proofs = {}
    for claim, counts in (("upn", is_member), ("preferred_username", is_insider)):
        if "#ext#" in sent.email_in(claim):  # a guest's made-up name, which no mail reaches
            continue
        if counts:
            proofs[claim] = _Proof(True, "It is a member's sign-in name, in a domain that their tenant owns.")
        else:
            proofs[claim] = _Proof(
                False, "It is the sign-in name of a guest, or of someone outside your tenant."
            )
    owned = {_domain(sent.email_in(claim)) for claim, proof in proofs.items() if proof.holds}

    is_owner_verified = _flag(sent.token, "xms_edov")
    if _is_denied(sent):
        proof = _DENIED
    elif is_owner_verified:
        proof = _Proof(True, "Microsoft has verified the owner of its domain (xms_edov).")
    elif is_owner_verified is False:
        proof = _Proof(False, "Microsoft has not verified the owner of its domain (xms_edov).")
    elif _domain(sent.email_in("email")) in owned:
        proof = _Proof(True, "It is in the domain of this member's sign-in name, which their tenant owns.")
    elif is_insider and trusts_email:
        proof = _TRUSTED
    else:
        proof = _Proof(
            False,
            "Any tenant can put any address in this claim. Add the optional claim xms_edov to the app's ID"
            " token, and Microsoft will say whether this one is verified.",
        )
    if _is_denied(sent) or is_owner_verified is False:  # nor is the same address proven by another claim
        proofs = {key: each for key, each in proofs.items() if sent.email_in(key) != sent.email_in("email")}
    return {"email": proof, **proofs}


def _is_member(token: Claims) -> bool:
    """Whether someone has a work or school account in the tenant that issued the token, and is no guest."""
    tenant = token.get("tid")
    at_home = (None, token["iss"], f"https://sts.windows.net/{tenant}/")
    is_guest = token.get("idp") not in at_home or _flag(token, "acct")
    return tenant not in (None, _PERSONAL_TENANT) and not is_guest
