import { killEksTemplateJob } from '../test/support/eks-template-job.js';
import { openSandbox } from '../test/support/open-sandbox.js';

const POINTS = 6;

export async function* chaosEksTemplate() {
  const seed = process.env.CHAOS_SEED ?? '1';
  const box = await openSandbox(['--nodes', 'simulated']);
  const points = [];
  try {
    for (let number = 0; number < POINTS; number++) points.push(await killEksTemplateJob(box, seed, number));
  } finally {
    await box.close();
  }
  const isClean = ({ swept, left, harmed }) => swept.code === 0 && left.length + harmed.length === 0;
  for (const { step, swept, left, harmed } of points.filter((point) => !isClean(point)))
    console.error({ step, left, harmed }, swept.all.slice(-6000));
  const clean = points.filter(isClean).length;
  yield {
    figure: `seed ${seed}: ${clean} of ${POINTS} kills left nothing and harmed nothing; ${points.filter(({ atKill }) => atKill.length > 0).length} had left something in AWS`,
    target: 'all',
    isMet: clean === POINTS,
  };
}
