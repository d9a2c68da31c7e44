"""The tables of release 0.1, as Alembic rendered them."""

import sqlalchemy as sa
from alembic import op

revision = "0.1"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("for_metrics", sa.Boolean(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False),
        sa.Column("revoked_at", sa.Double()),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "attempts",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_attempts"),
    )
    op.create_table(
        "calibrations",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("version", name="pk_calibrations"),
    )
    op.create_table(
        "lti_nonces",
        sa.Column("nonce", sa.Text(), nullable=False),
        sa.Column("spent_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("nonce", name="pk_lti_nonces"),
    )
    op.create_index("ix_lti_nonces_spent_at", "lti_nonces", ["spent_at"])
    op.create_table(
        "model_files",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("model", "name", name="pk_model_files"),
    )
    op.create_table(
        "nights",
        sa.Column("night", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("night", name="pk_nights"),
    )
    op.create_table(
        "persons",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="pk_persons"),
        sa.UniqueConstraint("organisation", "login", name="uq_persons_organisation_login"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pictures",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_pictures"),
    )
    op.create_table(
        "tallies",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_tallies"),
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("device", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("alive_until", sa.Double(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.PrimaryKeyConstraint("name", name="pk_workers"),
    )
    op.create_table(
        "exams",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["calibration"], ["calibrations.version"], name="fk_exams_calibration"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_exams"),
        sa.UniqueConstraint("organisation", "name", name="uq_exams_organisation_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "links",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("organisation", sa.Text(), nullable=False),
        sa.Column("person_id", ID),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["persons.id"], name="fk_links_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="pk_links"),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("person_id", ID, nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["persons.id"], name="fk_sessions_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
    )
    op.create_index("ix_sessions_person_id", "sessions", ["person_id"])
    op.create_table(
        "counts",
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("facet", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("prompt_id", ID, nullable=False),
        sa.Column("by_workers", sa.Boolean(), nullable=False),
        sa.Column("responses", sa.Integer(), nullable=False),
        sa.Column("flagged", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_counts_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "exam_id", "facet", "value", "prompt_id", "by_workers", name="pk_counts"
        ),
    )
    op.create_table(
        "destinations",
        sa.Column("id", ID, nullable=False),
        sa.Column("organisation", sa.Text(), nullable=False),
        sa.Column("exam_id", ID),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_destinations_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_destinations"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_destinations_organisation", "destinations", ["organisation"])
    op.create_table(
        "fittings",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("alive_until", sa.Double(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("done", sa.Integer(), server_default="0", nullable=False),
        sa.Column("total", sa.Integer(), server_default="0", nullable=False),
        sa.Column("problem", sa.Text()),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_fittings_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_fittings"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_fittings_exam_id", "fittings", ["exam_id"])
    op.create_table(
        "leases",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_leases_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_leases"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "prompts",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("picture", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), server_default="", nullable=False),
        sa.Column("min_words", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_prompts_exam_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["picture"], ["pictures.digest"], name="fk_prompts_picture"),
        sa.PrimaryKeyConstraint("id", name="pk_prompts"),
        sa.UniqueConstraint("exam_id", "name", name="uq_prompts_exam_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "runs",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("night", sa.Text()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=False),
        sa.Column("last_activation", ID, nullable=False),
        sa.Column("max_changed", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("report", sa.Text()),
        sa.Column("approved_by", sa.Text()),
        sa.Column("published_at", sa.Double()),
        sa.Column("undone_by", sa.Text()),
        sa.Column("undone_at", sa.Double()),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_runs_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
        sa.UniqueConstraint("exam_id", "night", name="uq_runs_exam_id_night"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_runs_state", "runs", ["state"])
    op.create_table(
        "uploads",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_uploads_exam_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_uploads_expires_at", "uploads", ["expires_at"])
    op.create_table(
        "activations",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("prompt_id", ID),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("undoes", sa.Boolean(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_activations_exam_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["prompt_id"], ["prompts.id"], name="fk_activations_prompt_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_activations"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_activations_exam_id", "activations", ["exam_id"])
    op.create_index("ix_activations_prompt_id", "activations", ["prompt_id"])
    op.create_index("ix_activations_version", "activations", ["version"])
    op.create_table(
        "model_answers",
        sa.Column("id", ID, nullable=False),
        sa.Column("prompt_id", ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["prompt_id"], ["prompts.id"], name="fk_model_answers_prompt_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_model_answers"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_model_answers_prompt_id", "model_answers", ["prompt_id"])
    op.create_table(
        "proposals",
        sa.Column("id", ID, nullable=False),
        sa.Column("fitting_id", ID, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("forecast", sa.Text(), nullable=False),
        sa.Column("calibration", sa.Text(), nullable=False),
        sa.Column("report", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fitting_id"], ["fittings.id"], name="fk_proposals_fitting_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_proposals"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_proposals_fitting_id", "proposals", ["fitting_id"])
    op.create_table(
        "responses",
        sa.Column("id", ID, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("candidate", sa.Text()),
        sa.Column("other_columns", sa.Text()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("prompt_id", ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("min_words", sa.Integer()),
        sa.Column("submitted_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_responses_exam_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["prompt_id"], ["prompts.id"], name="fk_responses_prompt_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_responses"),
        sa.UniqueConstraint("exam_id", "name", name="uq_responses_exam_id_name"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_responses_candidate",
        "responses",
        ["candidate"],
        sqlite_where=sa.text("candidate IS NOT NULL"),
        postgresql_where=sa.text("candidate IS NOT NULL"),
    )
    op.create_index("ix_responses_exam_id_id", "responses", ["exam_id", "id"])
    op.create_index("ix_responses_prompt_id", "responses", ["prompt_id"])
    op.create_table(
        "attentions",
        sa.Column("person_id", ID, autoincrement=False, nullable=False),
        sa.Column("response_id", ID, nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["person_id"], ["persons.id"], name="fk_attentions_person_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_attentions_response_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("person_id", name="pk_attentions"),
    )
    op.create_index("ix_attentions_response_id", "attentions", ["response_id"])
    op.create_table(
        "changes",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID),
        sa.Column("proposal_id", ID),
        sa.Column("response_id", ID, nullable=False),
        sa.Column("was", sa.Text(), nullable=False),
        sa.Column("becomes", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["proposal_id"], ["proposals.id"], name="fk_changes_proposal_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_changes_response_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_changes_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_changes"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_changes_proposal_id_response_id",
        "changes",
        ["proposal_id", "response_id"],
        sqlite_where=sa.text("proposal_id IS NOT NULL"),
        postgresql_where=sa.text("proposal_id IS NOT NULL"),
    )
    op.create_index("ix_changes_response_id", "changes", ["response_id"])
    op.create_index(
        "ix_changes_run_id_response_id",
        "changes",
        ["run_id", "response_id"],
        sqlite_where=sa.text("run_id IS NOT NULL"),
        postgresql_where=sa.text("run_id IS NOT NULL"),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", ID, nullable=False),
        sa.Column("destination_id", ID, nullable=False),
        sa.Column("response_id", ID, nullable=False),
        sa.Column("route", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("leased_until", sa.Double(), server_default="0", nullable=False),
        sa.Column("error", sa.Text()),
        sa.ForeignKeyConstraint(
            ["destination_id"],
            ["destinations.id"],
            name="fk_deliveries_destination_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_deliveries_response_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sa.UniqueConstraint(
            "response_id", "destination_id", name="uq_deliveries_response_id_destination_id"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_deliveries_destination_id_stage_due_at",
        "deliveries",
        ["destination_id", "stage", "due_at"],
        sqlite_where=sa.text("stage <> 'delivered'"),
        postgresql_where=sa.text("stage <> 'delivered'"),
    )
    op.create_table(
        "earlier_revisions",
        sa.Column("id", ID, nullable=False),
        sa.Column("response_id", ID, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("prompt_id", ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("min_words", sa.Integer()),
        sa.Column("submitted_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["prompt_id"], ["prompts.id"], name="fk_earlier_revisions_prompt_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["responses.id"],
            name="fk_earlier_revisions_response_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_earlier_revisions"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_earlier_revisions_prompt_id", "earlier_revisions", ["prompt_id"])
    op.create_index("ix_earlier_revisions_response_id", "earlier_revisions", ["response_id"])
    op.create_table(
        "jobs",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("lane", ID, nullable=False),
        sa.Column("characters", sa.Integer(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("cap", sa.Integer(), server_default="1000000", nullable=False),
        sa.Column("lone_crashes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("lease", ID),
        sa.Column("failure", sa.Text()),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_jobs_response_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_jobs"),
    )
    op.create_index(
        "ix_jobs_exam_id_lane",
        "jobs",
        ["exam_id", "lane"],
        sqlite_where=sa.text("failure IS NOT NULL"),
        postgresql_where=sa.text("failure IS NOT NULL"),
    )
    op.create_index("ix_jobs_exam_id_lane_response_id", "jobs", ["exam_id", "lane", "response_id"])
    op.create_index(
        "ix_jobs_lane_response_id",
        "jobs",
        ["lane", "response_id"],
        sqlite_where=sa.text("lease IS NULL AND failure IS NULL"),
        postgresql_where=sa.text("lease IS NULL AND failure IS NULL"),
    )
    op.create_index(
        "ix_jobs_lease",
        "jobs",
        ["lease"],
        sqlite_where=sa.text("lease IS NOT NULL"),
        postgresql_where=sa.text("lease IS NOT NULL"),
    )
    op.create_table(
        "overrides",
        sa.Column("id", ID, nullable=False),
        sa.Column("response_id", ID, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("decision", sa.Text()),
        sa.Column("mark", sa.Double()),
        sa.Column("calibration", sa.Text(), nullable=False),
        sa.Column("examiner", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False),
        sa.Column("mark_given", sa.Boolean(), nullable=False),
        sa.Column("origin", sa.Text()),
        sa.Column("person_id", ID),
        sa.Column("restores", ID),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_overrides_response_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_overrides"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_overrides_person_id_made_at",
        "overrides",
        ["person_id", "made_at"],
        sqlite_where=sa.text("person_id IS NOT NULL"),
        postgresql_where=sa.text("person_id IS NOT NULL"),
    )
    op.create_index("ix_overrides_response_id", "overrides", ["response_id"])
    op.create_table(
        "results",
        sa.Column("id", ID, nullable=False),
        sa.Column("response_id", ID, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("run_id", ID),
        sa.Column("replaces", ID),
        sa.Column("calibration", sa.Text(), nullable=False),
        sa.Column("picture", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("mark", sa.Double()),
        sa.Column("record", sa.Text(), nullable=False),
        sa.Column("grounds", sa.Text(), nullable=False),
        sa.Column("relevance", sa.Double()),
        sa.Column("suspects", sa.Integer(), nullable=False),
        sa.Column("scored_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_results_response_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_results_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_results"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_results_response_id", "results", ["response_id"])
    op.create_index(
        "ix_results_run_id_id",
        "results",
        ["run_id", "id"],
        sqlite_where=sa.text("run_id IS NOT NULL"),
        postgresql_where=sa.text("run_id IS NOT NULL"),
    )
    op.create_table(
        "samples",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("at_random", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exams.id"], name="fk_samples_exam_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_samples_response_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_samples"),
    )
    op.create_index("ix_samples_exam_id_place", "samples", ["exam_id", "place"])
    op.create_table(
        "standings",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("result_id", ID, nullable=False),
        sa.Column("override_id", ID),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name="fk_standings_response_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_standings"),
    )
    op.create_table(
        "listings",
        sa.Column("response_id", ID, autoincrement=False, nullable=False),
        sa.Column("exam_id", ID, nullable=False),
        sa.Column("prompt_id", ID, nullable=False),
        sa.Column("pile", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["standings.response_id"],
            name="fk_listings_response_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("response_id", name="pk_listings"),
    )
    op.create_index(
        "ix_listings_exam_id_pile_response_id", "listings", ["exam_id", "pile", "response_id"]
    )
    op.create_index(
        "ix_listings_prompt_id_pile_response_id", "listings", ["prompt_id", "pile", "response_id"]
    )
