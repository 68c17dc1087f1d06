CREATE TABLE `calls` (
	`run_id` text NOT NULL,
	`key` text NOT NULL,
	`observation` text NOT NULL,
	PRIMARY KEY(`run_id`, `key`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `chunks` (
	`run_id` text NOT NULL,
	`first` integer NOT NULL,
	`count` integer NOT NULL,
	`data` blob NOT NULL,
	PRIMARY KEY(`run_id`, `first`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `findings` (
	`id` text PRIMARY KEY NOT NULL,
	`comparison` text NOT NULL,
	`status` text NOT NULL,
	`first_run_id` text NOT NULL,
	`first_seen_at` text NOT NULL,
	`last_run_id` text NOT NULL,
	`last_seen_at` text NOT NULL,
	`finding` text NOT NULL,
	`scenarios` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `mismatches` (
	`run_id` text NOT NULL,
	`finding_id` text NOT NULL,
	`case_number` integer NOT NULL,
	`case_id` text NOT NULL,
	`currency` text NOT NULL,
	`cycle_days` integer NOT NULL,
	`day` integer NOT NULL,
	`gap` real NOT NULL,
	PRIMARY KEY(`run_id`, `finding_id`, `case_number`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `rulings` (
	`number` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`ruling` text NOT NULL,
	`state` text NOT NULL,
	`reviewed_by` text,
	`reviewed_at` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `rulings_id_unique` ON `rulings` (`id`);--> statement-breakpoint
CREATE TABLE `runs` (
	`number` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`comparison` text NOT NULL,
	`status` text NOT NULL,
	`verdict` text,
	`created_at` text NOT NULL,
	`plan` text NOT NULL,
	`totals` text NOT NULL,
	`report` text,
	`details` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runs_id_unique` ON `runs` (`id`);--> statement-breakpoint
CREATE INDEX `runs_by_comparison` ON `runs` (`comparison`,`number`);--> statement-breakpoint
CREATE TABLE `announcements` (
	`key` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `cancellations` (
	`run_id` text PRIMARY KEY NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `deliveries` (
	`run_id` text PRIMARY KEY NOT NULL,
	`delivery` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `idempotency_keys` (
	`principal` text NOT NULL,
	`key` text NOT NULL,
	`request` text NOT NULL,
	`run_id` text NOT NULL,
	PRIMARY KEY(`principal`, `key`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`run_id` text PRIMARY KEY NOT NULL,
	`lane` text NOT NULL,
	`not_before` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `schedules` (
	`name` text PRIMARY KEY NOT NULL,
	`since` text NOT NULL,
	`run_id` text,
	`problem` text
);
--> statement-breakpoint
CREATE TABLE `sessions` (
	`hash` text PRIMARY KEY NOT NULL,
	`token_hash` text NOT NULL,
	`expires_at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `shards` (
	`run_id` text NOT NULL,
	`index` integer NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`run_id`, `index`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `tokens` (
	`name` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`roles` text NOT NULL,
	`branches_only` integer NOT NULL,
	`created_at` text NOT NULL,
	`revoked_at` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);