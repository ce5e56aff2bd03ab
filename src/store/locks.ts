/** The right to write to one site. */
export interface Lease {
  /** Higher than that of any earlier lease on the site. Every write carries it. */
  token: number;
  /** Aborted when the lease is lost, or the owner asks from elsewhere for the run to stop. */
  signal: AbortSignal;
  release(): Promise<void>;
}

export interface Locks {
  take(siteId: number, holder: string): Promise<Lease | { heldBy: string }>;
  /** Who has the site, or null. */
  holder(siteId: number): Promise<string | null>;
  /** Asks another process to stop its run. False if there is none, or no way to ask. */
  askToStop(siteId: number): Promise<boolean>;
}

/** The reason with which a run's signal is aborted when it is not to be resumed by itself. */
export const BY_OWNER = "stopped by the owner";
