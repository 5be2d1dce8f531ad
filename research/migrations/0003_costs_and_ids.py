from typing import Any

import django.core.validators
from django.db import migrations, models

# US cents per million tokens in and out: the former defaults, and the published prices.
RATES = {
    "openai-deep-research": ((500, 3000), (200, 1000)),
    "openai-responses": ((500, 3000), (200, 1000)),
    "claude-web-search": ((300, 1500), (200, 1000)),
    "gemini-grounding": ((50, 300), (75, 375)),
}


def update_unedited_rates(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("research", "ProviderSettings").objects
    for id, (old, new) in RATES.items():
        unedited = rows.filter(pk=id, input_rate=old[0], output_rate=old[1])
        unedited.update(input_rate=new[0], output_rate=new[1])


class Migration(migrations.Migration):
    dependencies = [
        ("research", "0002_engine"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="cached_tokens",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="job",
            name="microdollars",
            field=models.PositiveBigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="upstream_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="providersettings",
            name="cached_percent",
            field=models.PositiveIntegerField(
                default=10,
                help_text="What a cached token costs, as a percentage of the input rate.",
                validators=[django.core.validators.MaxValueValidator(100)],
            ),
        ),
        migrations.AlterField(
            model_name="providersettings",
            name="price",
            field=models.PositiveIntegerField(
                help_text="Credits for one research job. Prices are yours to set, and are no bill."
            ),
        ),
        migrations.RunPython(update_unedited_rates, migrations.RunPython.noop),
    ]
