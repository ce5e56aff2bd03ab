import { engineContract } from "./engine-contract.js";
import { embeddedEngine } from "./helpers.js";

engineContract("FTS5", embeddedEngine);
