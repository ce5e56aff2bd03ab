// The kit for site owners may import nothing from outside its folder, so the one copy lives there.
export { formatHttpDate, parseHttpDate } from "../origin/http-date.js";
