/*
 * The names of the traits that a job gets from Grid Engine's options. Each value is as qstat -j
 * shows it. A job from another dialect has none, and an empty value is none.
 */
#ifndef TICKQ_DIALECT_GE_TRAITS_H
#define TICKQ_DIALECT_GE_TRAITS_H

#define GE_PE "pe"	       /* smp */
#define GE_PE_RANGE "pe_range" /* 4, or 2-8 */
#define GE_HARD "hard"	       /* h_rt=60,h_vmem=2G */
#define GE_SOFT "soft"
#define GE_HARD_QUEUES "hard_queues" /* all.q,long.q@n1 */
#define GE_SOFT_QUEUES "soft_queues"
#define GE_SCRIPT "script_file" /* as it was named; STDIN; or the command of -b y */
#define GE_CONTEXT "context"	/* k=v,l=w */
#define GE_JOB_SHARE "job_share"
#define GE_HOLD_JID "hold_jid" /* as it was asked */
#define GE_HOLD_JID_AD "hold_jid_ad"
#define GE_TASKS "tasks"     /* 1-10:4, as it was asked */
#define GE_RESTART "restart" /* y or n, if -r was given */
#define GE_RESERVE "reserve" /* y, if -R y was given */
#define GE_BINARY "binary"   /* y with -b y; noshell with -shell n too */

#endif
