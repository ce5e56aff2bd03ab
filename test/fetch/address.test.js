import assert from "node:assert/strict";
import { test } from "node:test";
import { AddressGuard, classifyAddress, refuseAddress } from "../../dist/fetch/address.js";
import { fetcherFor, site, text } from "./servers.js";

// Addresses other than 127.0.0.1 are only ever classified here: the guard opens no socket.
const PUBLIC = "93.184.216.34";
const START = "http://start.test";
const OTHER = "http://other.test";

test("every address has the class of what it reaches", () => {
  for (const [expected, addresses] of Object.entries({
    public: [PUBLIC, `::ffff:${PUBLIC}`, "2606:2800:220:1::1"],
    loopback: ["127.0.0.1", "127.9.9.9", "::1", "::ffff:7f00:1", "0.0.0.0", "::"],
    private: ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "::ffff:10.0.0.1"],
    "link-local": ["169.254.1.1", "fe80::1", "::ffff:169.254.1.1"],
    reserved: ["224.0.0.1", "255.255.255.255", "0.1.2.3", "::7f00:1", "64:ff9b::a00:1", "2002:a00:1::", "fec0::1", "x"],
  })) {
    for (const address of addresses) assert.equal(classifyAddress(address), expected, address);
  }
});

test("a start origin keeps its class, and other origins are public or of that class", () => {
  const samples = { public: PUBLIC, loopback: "127.0.0.1", private: "10.0.0.1", "link-local": "169.254.1.1" };
  for (const pinned of ["public", "loopback", "private"]) {
    const pins = new Map([[START, pinned]]);
    const permitted = (origin) => Object.keys(samples).filter((name) => !refuseAddress(origin, samples[name], pins));
    assert.deepEqual(permitted(START), [pinned]);
    assert.deepEqual(permitted(OTHER), [...new Set(["public", pinned])]);
  }
});

test("a public start origin cannot list a private address beside its own, or rebind to one", async () => {
  const answers = [["10.0.0.1", PUBLIC], ["10.0.0.1"]];
  const guard = new AddressGuard({ startOrigins: [START], resolveHost: async () => answers.shift() });
  assert.deepEqual(await guard.permittedAddresses(START), [PUBLIC]);
  await assert.rejects(guard.permittedAddresses(START), /private address 10\.0\.0\.1, but was public/);
  assert.equal(guard.reachedPrivateAddress, false);
});

test("only a private start origin makes the site private", async () => {
  for (const address of ["192.168.1.1", "127.0.0.1", PUBLIC]) {
    const guard = new AddressGuard({ startOrigins: [START], resolveHost: async () => [address] });
    await guard.permittedAddresses(START);
    assert.equal(guard.reachedPrivateAddress, address === "192.168.1.1");
  }
});

test("a site that does not start on loopback never connects to it, by literal or by name", async (t) => {
  const { port, sockets } = await site(t, (_request, response) => response.end());
  const fetcher = fetcherFor(t, [START], {
    resolveHost: async (name) => [name === "start.test" ? PUBLIC : "127.0.0.1"],
  });
  for (const host of ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "other.test"]) {
    assert.equal((await fetcher.fetch({ url: `http://${host}:${port}/` })).cause, "address", host);
  }
  assert.deepEqual([sockets.length, fetcher.totals.requests], [0, 0]);
});

test("a loopback site reaches another loopback origin at the checked address, under its own name", async (t) => {
  const { port } = await site(t, (request, response) => response.end(request.headers.host));
  const fetcher = fetcherFor(t, [START], { resolveHost: async () => ["127.0.0.1"] });
  assert.equal(text(await fetcher.fetch({ url: `${OTHER}:${port}/` })), `other.test:${port}`);
});
