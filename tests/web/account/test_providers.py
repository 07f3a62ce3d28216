"""Which addresses each provider proves, and the desk's test. Every case is a round trip to a stand-in."""

import pytest

from judge.courses import enrolment
from judge.people import accounts, identities
from judge.store import places, users
from tests.judge.courses.helpers import import_list
from tests.web.account.stand_ins import CAMPUS, ELSEWHERE, PERSONAL, StandIn
from tests.world import text_of
from web.core.context import Provider

ANN = "ann@uni.example"
LOGIN = "al123@ad.example"
VERIFIED = {"email": ANN, "email_verified": True}
MEMBER = {"tid": CAMPUS, "name": "Ann Lee", "preferred_username": ANN, "email": ANN}
GUEST = MEMBER | {"idp": f"https://sts.windows.net/{ELSEWHERE}/"}
OUTSIDER = MEMBER | {"tid": ELSEWHERE}
ALWAYS, IF_TRUSTED, NEVER = [True, True], [False, True], [False, False]


class Course:
    """A site with Ann on a class list, and its provider."""

    def __init__(self, world, provider):
        self.world, self.provider = world, provider
        world.add_contest(access="roster", title="AI 101")
        import_list(world, f"email\n{ANN}\n")

    def use(self, url, secret="secret", trust_email=False, **site):
        provider = Provider(url, "judge", secret, trust_email=trust_email)
        self.world.restart(url="http://localhost", provider=provider, **site)

    def round_trip(self, visitor, path, claims, user_info=None):
        answer = self.provider.answer(visitor.get(path).location, claims, user_info)
        return visitor.get(answer, follow_redirects=True)

    def sign_on(self, claims, user_info=None):
        return self.round_trip(self.world.visitor(self.world), "/signon", claims, user_info)

    def test(self, claims, user_info=None):
        page = self.round_trip(self.world.organizer, "/desk/sign-on/test", claims, user_info)
        assert page.status_code == 200
        return " ".join(text_of(page).split())

    def holder(self):
        """The account that has Ann's place."""
        place = places.by_email(self.world.db, self.world.contest().id, ANN)
        return users.by_id(self.world.db, place.user_id or 0)

    def gets_the_place(self, url, claims, user_info=None):
        """Without --oidc-trust-email, and then with it. The desk's test must foretell each."""
        results = []
        for trust_email in (False, True):
            self.use(url, trust_email=trust_email)
            had_it = bool(self.holder())
            foretold = f"claim the place of {ANN}" in self.test(claims, user_info)
            assert self.sign_on(claims, user_info).status_code == 200
            results.append(bool(self.holder()))
            assert results[-1] == (foretold or had_it)
        return results


@pytest.fixture
def provider():
    with StandIn() as stand_in:
        yield stand_in


@pytest.fixture
def course(world, provider):
    return Course(world, provider)


ENTRA = {
    "member": (CAMPUS, MEMBER, ALWAYS),
    "by domain name": ("uni.example", MEMBER, ALWAYS),
    "no mailbox": (CAMPUS, MEMBER | {"email": None}, ALWAYS),
    "idp at home": (CAMPUS, MEMBER | {"idp": f"https://sts.windows.net/{CAMPUS}/", "acct": 0}, ALWAYS),
    "login in the same domain": (CAMPUS, MEMBER | {"preferred_username": "al123@uni.example"}, ALWAYS),
    "login in another domain": (CAMPUS, MEMBER | {"preferred_username": LOGIN}, IF_TRUSTED),
    "domain verified": (CAMPUS, MEMBER | {"preferred_username": LOGIN, "xms_edov": True}, ALWAYS),
    "domain not verified": (CAMPUS, MEMBER | {"preferred_username": LOGIN, "xms_edov": False}, NEVER),
    "denied for the login too": (CAMPUS, MEMBER | {"xms_edov": "0"}, NEVER),
    "denied by a custom claim": (CAMPUS, MEMBER | {"email_verified": False}, NEVER),
    "listed by login": (CAMPUS, MEMBER | {"email": "lee@mail.example", "xms_edov": True}, ALWAYS),
    "guest": (CAMPUS, GUEST, NEVER),
    "guest by acct": (CAMPUS, MEMBER | {"acct": 1}, NEVER),
    "guest's made-up upn": (
        CAMPUS,
        GUEST | {"upn": "eve_evil.example#EXT#@uni.example", "email_verified": True},
        NEVER,
    ),
    "verified guest": (CAMPUS, GUEST | {"xms_edov": "1"}, ALWAYS),
    "any tenant": ("common", OUTSIDER, NEVER),
    "any tenant, with its own upn": ("organizations", OUTSIDER | {"upn": "eve@evil.example"}, NEVER),
    "any tenant, verified": ("common", OUTSIDER | {"xms_edov": True}, ALWAYS),
    "any tenant, by upn": ("organizations", OUTSIDER | {"upn": ANN}, ALWAYS),
    "personal": ("consumers", MEMBER | {"tid": PERSONAL}, NEVER),
    "personal, verified": ("common", MEMBER | {"tid": PERSONAL, "xms_edov": True}, ALWAYS),
}


@pytest.mark.parametrize("case", ENTRA)
def test_what_entra_proves(course, provider, case):
    tenant, claims, expected = ENTRA[case]
    assert course.gets_the_place(provider.entra(tenant), claims) == expected


def test_another_tenant_cannot_open_an_account_by_its_address_or_subject(course, provider, world):
    course.use(provider.entra("common"), trust_email=True)
    course.sign_on(MEMBER | {"xms_edov": True})
    assert course.holder().email == ANN
    refused = course.sign_on(OUTSIDER)
    assert refused.status_code == 403 and "has not verified" in text_of(refused)
    assert len(users.credentials_of(world.db, course.holder().id, "session")) == 1


@pytest.mark.parametrize(
    ("tenant", "claims", "key_tenant"),
    [
        ("uni.example", OUTSIDER, "{tenantid}"),
        ("common", MEMBER | {"iss": "https://evil.invalid"}, "{tenantid}"),
        ("common", MEMBER | {"tid": "no id"}, "{tenantid}"),
        ("common", MEMBER, PERSONAL),
        ("common", MEMBER | {"aud": "another app"}, "{tenantid}"),
        ("common", MEMBER | {"nonce": "another"}, "{tenantid}"),
    ],
)
def test_a_token_of_another_issuer_or_client_is_refused(course, provider, caplog, tenant, claims, key_tenant):
    course.use(provider.entra(tenant))
    provider.key_issuer = f"{provider.origin}/{key_tenant}/v2.0"
    assert course.sign_on(claims).status_code == 502
    assert "ID token is not valid" in caplog.text
    assert not accounts.find(course.world.db, ANN)


def test_one_person_with_two_addresses_has_one_account_and_the_places_of_both(course, provider, world):
    account = enrolment.add_account(world.db, LOGIN, "Added by staff", None)
    course.use(provider.entra(CAMPUS), may_sign_up=False)
    assert "Added by staff" in text_of(
        course.sign_on(MEMBER | {"preferred_username": LOGIN, "xms_edov": True})
    )
    assert course.holder() == account and not accounts.find(world.db, ANN)


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        (VERIFIED | {"hd": "uni.example"}, ALWAYS),
        (VERIFIED, IF_TRUSTED),
        (VERIFIED | {"hd": "uni.example", "email_verified": False}, NEVER),
    ],
    ids=["workspace", "personal", "unverified"],
)
def test_what_google_proves(course, provider, monkeypatch, claims, expected):
    monkeypatch.setattr(identities, "GOOGLE", provider.origin)
    assert course.gets_the_place(provider.plain(), claims) == expected


def test_gmail_is_proven_and_googles_two_issuers_are_one(course, provider, monkeypatch):
    monkeypatch.setattr(identities, "GOOGLE", provider.origin)
    course.use(provider.plain())
    gmail = {"email": "ann@gmail.com", "email_verified": "true"}
    course.sign_on(gmail | {"iss": provider.origin.removeprefix("http://")})
    assert accounts.find(course.world.db, "ann@gmail.com").is_proven
    assert "It is already connected" in course.test(gmail)


STANDARD = {
    "keycloak": (VERIFIED | {"preferred_username": "ann", "name": "Ann Lee"}, None, ALWAYS),
    "keycloak, unverified": ({"email": ANN, "email_verified": False, "name": "Ann Lee"}, None, NEVER),
    "keycloak, a chosen user name": ({"preferred_username": ANN, "email_verified": False}, None, NEVER),
    "gitlab": (VERIFIED, VERIFIED | {"name": "Ann Lee", "nickname": "ann"}, ALWAYS),
    "silent": ({"email": ANN}, None, IF_TRUSTED),
    "verified at UserInfo": ({"email": ANN}, VERIFIED, ALWAYS),
    "denied at UserInfo": ({"email": ANN}, {"email_verified": False}, NEVER),
    "denied in the token": ({"email_verified": "false"}, {"email": ANN}, NEVER),
    "another address is verified": ({"email": ANN}, VERIFIED | {"email": "eve@evil.example"}, IF_TRUSTED),
    "only a user name": ({"preferred_username": ANN}, None, IF_TRUSTED),
    "a user name is not what was verified": (
        {"preferred_username": ANN, "email_verified": True},
        None,
        IF_TRUSTED,
    ),
    "a user name beside an address": (
        VERIFIED | {"email": "eve@evil.example", "preferred_username": ANN},
        None,
        NEVER,
    ),
}


@pytest.mark.parametrize("case", STANDARD)
def test_what_other_providers_prove(course, provider, case):
    claims, user_info, expected = STANDARD[case]
    url = provider.plain("/realms/uni" if case.startswith("keycloak") else "")
    assert course.gets_the_place(url, claims, user_info) == expected


def test_user_info_that_fails_or_is_of_another_person_proves_nothing(course, provider):
    course.use(provider.plain(), trust_email=True)
    assert course.sign_on({"email": ANN}, VERIFIED | {"sub": "2"}).status_code == 502
    provider.user_info_status = 500
    assert "is not confirmed here" in text_of(course.sign_on({"email": ANN}))
    assert not course.holder()
    course.sign_on(VERIFIED)
    assert course.holder()


@pytest.mark.parametrize(
    "email", ["\N{KELVIN SIGN}im@uni.example", ["kim@uni.example"], "kim", "k" * 300 + "@a.bc"]
)
def test_what_is_no_address_opens_nothing(course, provider, world, email):
    enrolment.add_account(world.db, "kim@uni.example", "Kim", None)
    course.use(provider.plain())
    assert "gave no e-mail address" in text_of(course.sign_on(VERIFIED | {"email": email}))


def test_the_name_is_the_best_that_was_sent(course, provider):
    course.use(provider.plain())
    cases = [
        ({"given_name": "Ann", "family_name": "Lee", "preferred_username": "al"}, "Ann Lee"),
        ({"name": " ", "given_name": "Ann"}, "Ann"),
        ({"name": {"en": "Ann"}, "nickname": "annie"}, "annie"),
        ({"preferred_username": LOGIN}, "al123"),
        ({"name": "W" * 5000}, "W" * accounts.MAX_PERSON_NAME),
        ({}, "someone"),
    ]
    for number, (sent, name) in enumerate(cases):
        email = f"someone@{number}.example"
        course.sign_on({"sub": str(number), "email": email}, sent)
        assert accounts.find(course.world.db, email).name == name


def test_a_wrong_address_is_logged_and_shown_with_its_remedy(course, provider, world, caplog):
    wrong = {
        provider.plain(
            "/realms/uni", "https://login.invalid/uni"
        ): "Use --oidc-url https://login.invalid/uni",
        f"{provider.origin}/auth/realms/uni": "There is no discovery document at",
    }
    for url, words in wrong.items():
        course.use(url)
        answer = world.visitor(world).get("/signon")
        assert answer.status_code == 502 and words not in text_of(answer)
        assert words in caplog.text
        assert words in world.organizer.text("/desk/sign-on/test")


def test_a_whole_discovery_address_may_have_a_query(course, provider):
    course.use(provider.plain("/realms/uni") + "/.well-known/openid-configuration?appid=judge")
    course.sign_on(VERIFIED)
    assert course.holder()


def test_the_desks_test_shows_what_would_follow_and_changes_nothing(course, provider, world):
    enrolment.add_account(world.db, "bob@uni.example", "Bob Stone", None)
    course.use(provider.entra(CAMPUS), may_sign_up=False)
    assert "prompt=select_account" in world.organizer.get("/desk/sign-on/test").location
    before = list(world.db.connection.iterdump())

    shown = course.test(MEMBER | {"groups": ["<b>staff</b>"], "long": "W" * 5000})
    for words in ("A new account would be made for Ann Lee", "AI 101", "Proven", CAMPUS, "<b>staff</b>"):
        assert words in shown
    assert "W" * 600 not in shown
    assert "open the account of Bob Stone" in course.test(MEMBER | {"email": "bob@uni.example"})
    shown = course.test(GUEST)
    for words in ("would be refused", "Sign-up is off", "Not proven", "xms_edov"):
        assert words in shown

    assert list(world.db.connection.iterdump()) == before
    assert world.organizer.user.email in world.organizer.text("/account")


def test_the_desks_test_gives_the_providers_own_words(course, provider):
    course.use(provider.entra(CAMPUS), secret="mistyped")
    shown = course.test(MEMBER)
    assert "The test failed" in shown and "AADSTS7000215" in shown and "mistyped" not in shown


def test_the_answer_to_a_test_is_for_its_organizer_alone_and_only_once(course, provider, world):
    course.use(provider.plain())
    student = world.person("student")
    for path in ("/desk/sign-on", "/desk/sign-on/test", "/desk/sign-on/result"):
        assert student.get(path).status_code == 403
    answer = provider.answer(world.organizer.get("/desk/sign-on/test").location, VERIFIED)
    assert student.get(answer, follow_redirects=True).status_code == 403
    assert world.visitor(world).get(answer, follow_redirects=True).request.path == "/signin"
    assert ANN in text_of(world.organizer.get(answer, follow_redirects=True))
    for again in (answer, "/signon/callback?state=test.1&error=x&error_description=Call+this+number"):
        shown = text_of(world.organizer.get(again, follow_redirects=True))
        assert "That test has ended" in shown and "Call this" not in shown
    assert not accounts.find(world.db, ANN)
