/** A file of dist/, such as a worker's script. Right from this module's own place and from the command's bundle in bin/. */
export function builtFile(path: string): URL {
  return new URL(`../dist/${path}`, import.meta.url);
}
