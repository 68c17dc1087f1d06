CREATE TABLE `__new_findings` (
	`id` text NOT NULL,
	`branch` text DEFAULT '' NOT NULL,
	`comparison` text NOT NULL,
	`first_run_id` text NOT NULL,
	`first_seen_at` text NOT NULL,
	`last_run_id` text NOT NULL,
	`last_seen_at` text NOT NULL,
	`finding` text NOT NULL,
	`scenarios` text NOT NULL,
	`passed` integer DEFAULT false NOT NULL,
	`returned` integer DEFAULT false NOT NULL,
	`hidden_by` text,
	`as_of` text DEFAULT '' NOT NULL,
	PRIMARY KEY(`id`, `branch`)
);
--> statement-breakpoint
-- A status becomes the evidence that it stood for, and a finding keeps the size of its run, which may be pruned.
INSERT INTO `__new_findings`
	(id, comparison, first_run_id, first_seen_at, last_run_id, last_seen_at, finding, scenarios, passed, returned, as_of)
SELECT findings.id, findings.comparison, first_run_id, first_seen_at, last_run_id, last_seen_at,
	CASE WHEN runs.id IS NULL THEN finding ELSE json_set(finding, '$.casesRun', runs.totals ->> 'cases') END,
	scenarios, findings.status = 'fixed', findings.status = 'regressed',
	coalesce((SELECT max(created_at) FROM runs AS later
		WHERE later.comparison = findings.comparison AND later.verdict IS NOT NULL AND later.plan ->> 'onMain'), '')
FROM `findings` LEFT JOIN `runs` ON runs.id = last_run_id;
--> statement-breakpoint
-- What only a branch had was kept in its runs' reports alone.
INSERT INTO `__new_findings`
	(id, branch, comparison, first_run_id, first_seen_at, last_run_id, last_seen_at, finding, scenarios, passed, as_of)
SELECT reported.value ->> 'id',
	coalesce('pull request ' || (runs.plan ->> 'pullRequest'), 'branch ' || coalesce(runs.plan ->> 'branch', '')),
	runs.comparison, runs.id, runs.created_at, runs.id, runs.created_at,
	json_set(reported.value, '$.casesRun', runs.totals ->> 'cases'),
	coalesce(runs.details -> 'scenarios' -> (reported.value ->> 'id'), json_array(json_object('case', reported.value -> '$.example.case'))),
	false, runs.created_at
FROM `runs`, json_each(runs.report, '$.findings') AS reported
WHERE runs.status = 'finished' AND NOT runs.plan ->> 'onMain' AND reported.value ->> 'status' <> 'fixed'
	AND NOT EXISTS (SELECT 1 FROM findings WHERE findings.id = reported.value ->> 'id' AND findings.status <> 'fixed')
ORDER BY runs.number
ON CONFLICT (id, branch) DO UPDATE SET last_run_id = excluded.last_run_id, last_seen_at = excluded.last_seen_at,
	finding = excluded.finding, scenarios = excluded.scenarios, as_of = excluded.as_of;
--> statement-breakpoint
DROP TABLE `findings`;
--> statement-breakpoint
ALTER TABLE `__new_findings` RENAME TO `findings`;
