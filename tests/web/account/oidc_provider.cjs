// An OpenID Connect provider on loopback, with a login form that takes any claims.
// Arguments: the folder that has oidc-provider, the port, and the site's callback address.
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");

const [folder, port, callback] = process.argv.slice(2);
const FORM = `<form method="post"><input name="claims" aria-label="Claims">
  <button>Allow</button><button name="deny" value="1">Deny</button></form>`;

import(require.resolve("oidc-provider", { paths: [folder] })).then(({ default: Provider }) => {
  const people = new Map();
  const provider = new Provider(`http://localhost:${port}`, {
    clients: [{ client_id: "judge", client_secret: "a secret", redirect_uris: [callback] }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false } }, // its own pages load fonts from the internet
    renderError: (context, problem) => (context.body = problem),
    findAccount: (_, accountId) => ({ accountId, claims: () => people.get(accountId) }),
  });

  async function interact(request, response) {
    if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
    const form = new URLSearchParams(await text(request));
    if (form.get("deny")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const claims = JSON.parse(form.get("claims"));
    people.set(claims.sub, claims);
    const grant = new provider.Grant({ accountId: claims.sub, clientId: "judge" });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const serve = provider.callback();
  createServer((request, response) => (request.url.startsWith("/interaction/") ? interact : serve)(request, response))
    .listen(port, "127.0.0.1", () => console.log("listening"));
});
