import { X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import tls from "node:tls";
import { messageOf } from "../errors.js";

/** Trusts the certificates of a PEM or DER file as well as the usual roots. */
export async function trustAuthority(file: string): Promise<tls.SecureContext> {
  try {
    const bytes = await readFile(file);
    const blocks = bytes.toString("latin1").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    const added = (blocks ?? [bytes]).map((block) => new X509Certificate(block).toString());
    // From Node 22.15 on, this also has the roots that NODE_EXTRA_CA_CERTS and --use-system-ca add.
    const usual = (tls as { getCACertificates?: () => string[] }).getCACertificates?.() ?? tls.rootCertificates;
    return tls.createSecureContext({ ca: [...usual, ...added] });
  } catch (error) {
    throw new Error(`ca: no certificate can be read from ${file} (${messageOf(error)}). Give a PEM or DER file`);
  }
}
