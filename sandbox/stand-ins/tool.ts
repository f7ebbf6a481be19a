/** A stand-in program's command line, as its shim sends it. */
export interface Invocation {
  tool: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
}

export interface ToolOutput {
  stdout?: string;
  stderr?: string;
  exitCode?: number;
}

export const socketIn = (sandboxFolder: string): string => `${sandboxFolder}/tools.sock`;
