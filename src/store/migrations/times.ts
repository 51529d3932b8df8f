/**
 * A job's duration becomes its working time, a killed attempt loses the duration that it was given when someone noticed,
 * and an attempt that may have taken effect is no longer counted as failed. Only jobs that were resumed, or in which
 * something did not succeed, are affected. The others cannot run again, so they need no `worked_ms`.
 */
export default `
  ALTER TABLE jobs ADD COLUMN worked_ms INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE jobs ADD COLUMN last_event_ms INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE job_calls ADD COLUMN unknown INTEGER NOT NULL DEFAULT 0;

  CREATE TEMP TABLE moments (
    job INTEGER, seq INTEGER, type TEXT, step TEXT, status TEXT, message TEXT, at_ms INTEGER, recovered INTEGER,
    PRIMARY KEY (job, seq)
  ) WITHOUT ROWID;
  INSERT INTO moments
  SELECT job, seq, event ->> 'type', event ->> 'step', event ->> 'status', event ->> '$.error.message',
         round(unixepoch(event ->> 'at', 'subsec') * 1000), 0
  FROM job_events
  WHERE json_valid(event) AND job IN (
    SELECT seq FROM jobs WHERE status != 'succeeded'
    UNION SELECT job FROM job_calls WHERE failed
    UNION SELECT job FROM job_events WHERE instr(event, '"type":"job.resumed"')
  );
  CREATE INDEX temp.moments_by_step ON moments (job, step, seq);
  CREATE INDEX temp.moments_by_type ON moments (job, type, seq);

  -- The events that were written for a runner that had gone: the job's end, and the steps' ends that repeat its message.
  UPDATE moments SET recovered = 1
  WHERE type = 'job.finished' AND (status = 'interrupted' OR message = 'The job was stopped by force.');
  UPDATE moments SET recovered = 1
  WHERE type = 'step.finished' AND status IN ('cancelled', 'unknown') AND (
    SELECT ending.recovered AND instr(moments.message, ending.message) = 1
    FROM moments AS ending INDEXED BY moments_by_type
    WHERE ending.job = moments.job AND ending.type = 'job.finished' AND ending.seq > moments.seq
    ORDER BY ending.seq LIMIT 1
  );

  UPDATE jobs
  SET worked_ms = total.worked_ms, last_event_ms = total.last_event_ms,
      duration_ms = iif(duration_ms IS NULL, NULL, total.worked_ms)
  FROM (
    SELECT job, total(iif(type IN ('job.started', 'job.resumed'), 0, gap_ms)) AS worked_ms,
           ifnull(max(at_ms), 0) AS last_event_ms
    FROM (
      SELECT job, type, at_ms, at_ms - lag(at_ms) OVER (PARTITION BY job ORDER BY seq) AS gap_ms
      FROM moments WHERE NOT recovered
    )
    GROUP BY job
  ) AS total
  WHERE jobs.seq = total.job;

  UPDATE job_calls
  SET (duration_ms, failed, unknown) = (
    SELECT iif(recovered, NULL, duration_ms), type = 'step.retrying' OR status IN ('failed', 'blocked'),
           status IS 'unknown'
    FROM moments INDEXED BY moments_by_step
    WHERE moments.job = job_calls.job AND moments.step = job_calls.step AND moments.seq > job_calls.seq
    AND type IN ('step.finished', 'step.retrying')
    ORDER BY moments.seq LIMIT 1
  )
  WHERE failed IS NOT NULL AND EXISTS (
    SELECT 1 FROM moments INDEXED BY moments_by_step
    WHERE moments.job = job_calls.job AND moments.step = job_calls.step AND moments.seq > job_calls.seq
    AND type IN ('step.finished', 'step.retrying')
  );

  DROP TABLE moments;
`;
