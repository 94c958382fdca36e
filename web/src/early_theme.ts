// Runs before the first paint, so that a chosen theme never flashes the other one.
import { applyTheme, storedTheme } from "./base/theme_choice";

applyTheme(storedTheme());
