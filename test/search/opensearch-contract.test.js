// The engine's contract, and the suites of what search does, on PostgreSQL and OpenSearch.
import { describe } from "node:test";
import { needsFleet } from "../support/fleet.js";
import { engineContract } from "./engine-contract.js";
import { defaults } from "./helpers.js";
import { fleetEngine } from "./opensearch-helpers.js";

engineContract("OpenSearch", fleetEngine, needsFleet());

defaults.makeEngine = fleetEngine;
for (const suite of ["matching", "ranking", "filters", "spelling", "settings"]) {
  describe(`${suite}: OpenSearch`, needsFleet(), () => import(`./${suite}.test.js`));
}
