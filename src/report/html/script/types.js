// The block of data that a page holds. This file is for readers and type checkers, and is not embedded.

/**
 * @typedef {{path: string, start_line: number, end_line: number, function: string}} Place
 * @typedef {{commit: ?string, subject: ?string, date: ?number, release: ?string}} Moment
 * @typedef {{name: string, commit: ?string, date: ?number, predecessor: ?number, next: ?number}} Release
 * @typedef {"error" | "warning" | "note"} Level
 */

/**
 * Lines of code. `colours` and `marks` are runs over `text`, as code.rs writes them.
 * @typedef {{text: string, colours: string, marks: string, signs: string, numbers: number[]}} Excerpt
 */

/**
 * A copy's code. `colours` and `tokens` are runs, and `gaps` line it up with each earlier copy, as code.rs says.
 * @typedef {{text: string, colours: string, tokens: string, gaps: number[][]}} CopyCode
 */

/**
 * @typedef {object} Finding
 * @property {string} id
 * @property {"open" | "late" | "accepted"} state
 * @property {Level} level
 * @property {number} score
 * @property {string} headline
 * @property {Place} changed
 * @property {Place} missed
 * @property {number} changed_line The line by which the headline names the edit.
 * @property {number} missed_line
 * @property {?Place} changed_now The edited function, as it is now.
 * @property {[Place[], number]} got The first few other places that have the edit, and how many there are.
 * @property {Moment} made
 * @property {?Moment} closed
 * @property {?number} days
 * @property {?string} genealogy
 * @property {string[]} reasons
 * @property {Excerpt} edit
 * @property {Excerpt} copy
 * @property {?{text: string, hunks: Excerpt[]}} patch
 * @property {?string} no_patch
 * @property {?string} accepted The reason.
 */

/**
 * @typedef {object} Findings
 * @property {Finding[]} listed
 * @property {number[]} open How many notes, warnings and errors are open, listed or not.
 * @property {number} late
 * @property {number} accepted
 * @property {?string} cut
 */

/**
 * @typedef {object} Change
 * @property {number} lane
 * @property {string[]} [then] The copy's path and function in this release, unless they are its lane's.
 * @property {(Excerpt & {reach: Reach, keeps_behaviour?: true, lacking?: number[], follows?: number[]})[]} edits
 *
 * @typedef {"all" | "late" | "own_code" | "shared_code"} Reach
 */

/**
 * @typedef {object} Step
 * @property {number} release
 * @property {string[]} patterns
 * @property {string} members For each lane, 1 if its copy is in the group afterwards, and else 0.
 * @property {Record<string, number[] | undefined>} fates The lanes that met each of FATES.
 * @property {[string, number[]][]} [parents] The genealogies that copies came from, with their lanes.
 * @property {[string, number[]][]} [successors]
 * @property {[number, string, string][]} [shifts] A lane, and its path or name before and after.
 * @property {Change[]} [changes]
 * @property {number} [omitted]
 */

/**
 * @typedef {object} Genealogy
 * @property {string} id
 * @property {boolean} alive
 * @property {number} type
 * @property {number} similarity
 * @property {number} size
 * @property {number} tokens
 * @property {number[]} span The releases of its first step, its last step and its latest group.
 * @property {Record<string, number>} patterns
 * @property {[number, string, number, number][]} lanes Path, function, first line and last line.
 * @property {number[]} [former] Other paths that its copies once had.
 * @property {[number, boolean]} [diverged] Its last inconsistent step, and whether that changed shared code.
 * @property {number} copies
 * @property {Step[]} steps
 * @property {CopyCode[]} [code]
 * @property {{probability: number, reasons: string[]}} [risk]
 */

/**
 * @typedef {object} ScanReport
 * @property {"scan"} kind
 * @property {?string} forge
 * @property {string} flags
 * @property {Release[]} releases
 * @property {?number} tip
 * @property {{release: number, groups: number, harmful: number, open: number}[]} trend
 * @property {number} files
 * @property {?string} size
 * @property {string} settings
 * @property {string[]} omissions
 * @property {{name: string, reason: string}[]} set_aside
 * @property {Record<string, number>} patterns
 * @property {Findings} findings
 * @property {{listed: Genealogy[], paths: string[], total: number, cuts: string[]}} genealogies
 * @property {{meaning: string, basis: Basis, verdict: string[], backtest: Backtest}} risk
 */

/**
 * @typedef {{kind: "blend", projects: number, left_out: ?string, own_share: number, size_share: number} | {kind: "model" | "recipe"}} Basis
 *
 * @typedef {object} Backtest
 * @property {?number} auc
 * @property {?number} baseline_auc
 * @property {?number} release_auc
 * @property {?number} baseline_release_auc
 * @property {?number} missed_fix_auc
 * @property {?number} baseline_missed_fix_auc
 * @property {?number} calibration_error
 * @property {number[][]} roc
 * @property {number[][]} baseline_roc
 * @property {{predicted: number, observed: number, rows: number}[]} calibration
 */

/**
 * @typedef {object} CheckReport
 * @property {"check"} kind
 * @property {?string} forge
 * @property {string} flags
 * @property {string} base
 * @property {string} target
 * @property {string} scope
 * @property {?Level} fail_on
 * @property {number} changed_files
 * @property {boolean} passed
 * @property {string[]} notices
 * @property {?string} patch For all the findings that fail the gate.
 * @property {string[]} omissions
 * @property {Findings} findings
 * @property {?NewGroup[]} new_groups
 *
 * @typedef {{probability: number, reasons: string[], fragments: Place[]}} NewGroup
 */

/**
 * @typedef {object} UpstreamCommit
 * @property {string} id
 * @property {number} upstream
 * @property {string} subject
 * @property {number} date
 * @property {"lacking" | "partial" | "present" | "absent"} state
 * @property {boolean} accepted
 * @property {Level} level
 * @property {number} score
 * @property {string[]} cves
 * @property {string[]} needs
 * @property {string[]} follow_ups
 * @property {[string, string, number][]} places A finding's id, its path and its line.
 * @property {number} by_hand How many of its places have no patch.
 * @property {?string} patch
 */

/**
 * @typedef {object} UpstreamReport
 * @property {"upstream"} kind
 * @property {string} flags
 * @property {string} target
 * @property {{name: string, forge: ?string}[]} upstreams
 * @property {string[]} summary
 * @property {?Level} fail_on
 * @property {number} failing How many commits fail the gate.
 * @property {?string} patch For those commits.
 * @property {number} by_hand How many of them it does not wholly carry over.
 * @property {[string, number][]} counts How many commits are in each of COMMIT_STATES, listed or not.
 * @property {UpstreamCommit[]} commits Most needed first.
 * @property {?string} cut
 * @property {Findings} findings
 *
 * @typedef {ScanReport | CheckReport | UpstreamReport} FindingsReport
 */

/**
 * @typedef {Record<"accuracy" | "precision" | "recall" | "f1" | "auc" | "g_mean", ?number>} Scores
 *
 * @typedef {object} TableOverview
 * @property {number} rows
 * @property {number} positives
 * @property {string[]} features
 * @property {{column: string, positive: string}} target
 * @property {string[]} notes
 */

/**
 * @typedef {object} Outcome
 * @property {string} name
 * @property {Scores} scores
 * @property {Scores} spread
 * @property {Record<string, number>} confusion
 * @property {number} features
 * @property {string[]} not_above_baseline
 * @property {{roc: number[][], precision_recall: number[][]}} curves
 */

/**
 * @typedef {object} PairedTest
 * @property {string} first
 * @property {string} second
 * @property {string} measure
 * @property {string} test
 * @property {number} pairs
 * @property {?number} difference
 * @property {(?number)[]} interval
 * @property {?number} p_holm
 */

/**
 * @typedef {object} Evaluation
 * @property {"evaluation"} kind
 * @property {TableOverview} data
 * @property {"honest" | "published" | "leaky"} protocol
 * @property {string[]} leaks
 * @property {string} split
 * @property {string[]} parts
 * @property {number} repeats
 * @property {PairedTest[]} comparisons
 * @property {Outcome[]} results
 * @property {Outcome[]} baselines
 * @property {Evaluation} [honest]
 */

/**
 * @typedef {object} Stage
 * @property {string} method
 * @property {string} ranked_by
 * @property {{feature: string, score: ?number}[]} ranking
 * @property {{added: string[], dropped: string[], size: number, score: ?number}[]} path
 * @property {string[]} kept
 */

/**
 * @typedef {object} FeatureSelection
 * @property {"selection"} kind
 * @property {TableOverview} data
 * @property {string[]} selected
 * @property {Stage[]} stages
 * @property {string} learner
 * @property {string} split
 * @property {{features: number, scores: Scores}[]} top
 */
