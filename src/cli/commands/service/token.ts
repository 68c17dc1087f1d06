import { type Command, Option } from "commander";
import { withJson } from "../../json-output.js";
import { type ProjectOptions, usingStore, withProject } from "../../options.js";
import { type OutputOptions, print } from "../../output.js";

interface CreateOptions extends ProjectOptions {
  role: ("read" | "trigger" | "rule")[];
  branchesOnly?: boolean;
}

const tokens = () => import("../../../store/tokens.js");

export function register(program: Command): void {
  const token = program.command("token").description("manage the service's access tokens");
  const role = new Option("--role <roles...>", "every role can read").choices(["read", "trigger", "rule"]);

  withProject(token.command("create <name>").description("print a new token; rulings made with it bear its name"))
    .addOption(role.default(["read"]))
    .option("--branches-only", "it can't start or publish a run of the main branch")
    .action((name: string, options: CreateOptions) =>
      usingStore(options, async (store) => {
        console.log((await tokens()).createToken(store, name, options.role, options.branchesOnly));
        console.error("Keep it now: only its hash is stored.");
      }),
    );

  withJson(withProject(token.command("list").description("list the tokens' names and roles"))).action(
    (options: OutputOptions) =>
      usingStore(options, async (store) => {
        const list = (await tokens()).listTokens(store).map(({ hash, ...token }) => token);
        const header = ["Name", "Roles", "Created", "Revoked"];
        const rows = list.map(({ name, roles, branchesOnly, createdAt, revokedAt }) => ({
          cells: [name, roles.join(", ") + (branchesOnly ? " (branches only)" : ""), createdAt, revokedAt ?? ""],
        }));
        await print(options, list, () => [
          list.length > 0
            ? { kind: "table", header, rows, numbersFrom: header.length }
            : { kind: "text", text: "There are no tokens. Make one with: ledgerdiff token create NAME" },
        ]);
      }),
  );

  withProject(token.command("revoke <name>").description("end a token and its browser sessions, at once")).action(
    (name: string, options: ProjectOptions) =>
      usingStore(options, async (store) => {
        (await tokens()).revokeToken(store, name);
        console.log(`Revoked ${name}.`);
      }),
  );
}
