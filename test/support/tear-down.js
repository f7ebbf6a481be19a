import { rmSync } from 'node:fs';

export default () => rmSync(process.env.TEST_TEMPORARY_FOLDER, { recursive: true, force: true });
