export { prepareToWrite } from "../base/whole-file.js";
