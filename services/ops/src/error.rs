nythros_types::refusals! {
    OpsError {
        JobNotFound = (NotFound, "job_not_found", "there is no such job"),
        OpKeyReused = (AlreadyExists, "op_key_reused", "this op key was already used for another plan"),
        TooManyJobs = (ResourceExhausted, "too_many_jobs", "the limit on jobs under way is reached"),
        UnknownItem = (InvalidArgument, "unknown_item", "the content file has no such item or currency"),
        NotAFinishedGrant = (FailedPrecondition, "not_a_finished_grant", "only a grant that is done or cancelled can be taken back"),
        AlreadyTakenBack = (FailedPrecondition, "already_taken_back", "another job takes this grant back"),
        OwnJob = (PermissionDenied, "own_job", "a job needs the approval of a second operator"),
        FingerprintMismatch = (FailedPrecondition, "fingerprint_mismatch", "the job has another fingerprint"),
        NotAwaitingApproval = (FailedPrecondition, "not_awaiting_approval", "the job does not wait for approval"),
        NotAuthor = (PermissionDenied, "not_author", "only its author or an administrator may cancel a job"),
        AlreadyEnded = (FailedPrecondition, "already_ended", "the job is already done"),
        ItemNotStuck = (FailedPrecondition, "item_not_stuck", "the job has no such item that waits for a person"),
        KeyLapsed = (FailedPrecondition, "key_lapsed", "its op key is too old to be sent again; look it up in the journal"),
        NoFile = (NotFound, "no_file", "the job has no file, or not yet, or no longer"),
        LeaseLost = (Aborted, "lease_lost", "the worker's lease ran out"),
    }
}
