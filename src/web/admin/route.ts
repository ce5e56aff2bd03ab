// The place in the admin is in the fragment, so that it works under any path prefix and never reaches a log.
import { useEffect, useState } from "preact/hooks";

export interface Place {
  site?: string;
  page?: string;
  report?: string;
  cause?: string;
  url?: string;
}

export function hrefOf(place: Place): string {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}

export function go(place: Place): void {
  location.hash = hrefOf(place);
}

export function usePlace(): Place {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}
