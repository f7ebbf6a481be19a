export const PUBLIC_API = 'https://api.github.com';

export interface GitHubAccess {
  apiUrl: string;
  token: string | undefined;
}
